// Generated from grammars/Cuda.g4 by tools/generate-parser.ts. Do not edit.

import * as antlr from "antlr4ng";
import { Token } from "antlr4ng";

// for running tests with parameters, TODO: discuss strategy for typed parameters in CI
// eslint-disable-next-line no-unused-vars
type int = number;


export class CudaParser extends antlr.Parser {
    public static readonly T__0 = 1;
    public static readonly T__1 = 2;
    public static readonly T__2 = 3;
    public static readonly T__3 = 4;
    public static readonly T__4 = 5;
    public static readonly T__5 = 6;
    public static readonly T__6 = 7;
    public static readonly T__7 = 8;
    public static readonly T__8 = 9;
    public static readonly T__9 = 10;
    public static readonly T__10 = 11;
    public static readonly T__11 = 12;
    public static readonly T__12 = 13;
    public static readonly T__13 = 14;
    public static readonly T__14 = 15;
    public static readonly T__15 = 16;
    public static readonly T__16 = 17;
    public static readonly T__17 = 18;
    public static readonly T__18 = 19;
    public static readonly T__19 = 20;
    public static readonly T__20 = 21;
    public static readonly T__21 = 22;
    public static readonly T__22 = 23;
    public static readonly T__23 = 24;
    public static readonly T__24 = 25;
    public static readonly T__25 = 26;
    public static readonly T__26 = 27;
    public static readonly T__27 = 28;
    public static readonly T__28 = 29;
    public static readonly T__29 = 30;
    public static readonly T__30 = 31;
    public static readonly T__31 = 32;
    public static readonly T__32 = 33;
    public static readonly T__33 = 34;
    public static readonly T__34 = 35;
    public static readonly T__35 = 36;
    public static readonly T__36 = 37;
    public static readonly T__37 = 38;
    public static readonly T__38 = 39;
    public static readonly T__39 = 40;
    public static readonly T__40 = 41;
    public static readonly T__41 = 42;
    public static readonly T__42 = 43;
    public static readonly T__43 = 44;
    public static readonly T__44 = 45;
    public static readonly T__45 = 46;
    public static readonly T__46 = 47;
    public static readonly T__47 = 48;
    public static readonly T__48 = 49;
    public static readonly T__49 = 50;
    public static readonly T__50 = 51;
    public static readonly T__51 = 52;
    public static readonly T__52 = 53;
    public static readonly T__53 = 54;
    public static readonly T__54 = 55;
    public static readonly T__55 = 56;
    public static readonly T__56 = 57;
    public static readonly T__57 = 58;
    public static readonly T__58 = 59;
    public static readonly T__59 = 60;
    public static readonly T__60 = 61;
    public static readonly T__61 = 62;
    public static readonly T__62 = 63;
    public static readonly T__63 = 64;
    public static readonly T__64 = 65;
    public static readonly T__65 = 66;
    public static readonly T__66 = 67;
    public static readonly T__67 = 68;
    public static readonly T__68 = 69;
    public static readonly T__69 = 70;
    public static readonly T__70 = 71;
    public static readonly T__71 = 72;
    public static readonly T__72 = 73;
    public static readonly T__73 = 74;
    public static readonly T__74 = 75;
    public static readonly T__75 = 76;
    public static readonly T__76 = 77;
    public static readonly T__77 = 78;
    public static readonly T__78 = 79;
    public static readonly T__79 = 80;
    public static readonly T__80 = 81;
    public static readonly T__81 = 82;
    public static readonly Identifier = 83;
    public static readonly Number = 84;
    public static readonly String = 85;
    public static readonly Character = 86;
    public static readonly Pragma = 87;
    public static readonly BuiltinType = 88;
    public static readonly Modifier = 89;
    public static readonly TypeMark = 90;
    public static readonly Open = 91;
    public static readonly Close = 92;
    public static readonly InitHead = 93;
    public static readonly RangeHead = 94;
    public static readonly LastPragma = 95;
    public static readonly ScopeOf = 96;
    public static readonly ClassBody = 97;
    public static readonly Unsupported = 98;
    public static readonly Stray = 99;
    public static readonly RULE_functionUnit = 0;
    public static readonly RULE_declarationUnit = 1;
    public static readonly RULE_bodyUnit = 2;
    public static readonly RULE_nameUnit = 3;
    public static readonly RULE_name = 4;
    public static readonly RULE_namePart = 5;
    public static readonly RULE_operatorName = 6;
    public static readonly RULE_templateArguments = 7;
    public static readonly RULE_templateArgument = 8;
    public static readonly RULE_templateHead = 9;
    public static readonly RULE_templateParameter = 10;
    public static readonly RULE_declaration = 11;
    public static readonly RULE_specifier = 12;
    public static readonly RULE_simpleType = 13;
    public static readonly RULE_attribute = 14;
    public static readonly RULE_classSpecifier = 15;
    public static readonly RULE_baseClass = 16;
    public static readonly RULE_enumSpecifier = 17;
    public static readonly RULE_enumerator = 18;
    public static readonly RULE_initDeclarator = 19;
    public static readonly RULE_declarator = 20;
    public static readonly RULE_abstractDeclarator = 21;
    public static readonly RULE_pointerOperator = 22;
    public static readonly RULE_arrayBound = 23;
    public static readonly RULE_typeId = 24;
    public static readonly RULE_parameters = 25;
    public static readonly RULE_parameter = 26;
    public static readonly RULE_memberInitializer = 27;
    public static readonly RULE_initializer = 28;
    public static readonly RULE_clause = 29;
    public static readonly RULE_argumentList = 30;
    public static readonly RULE_bracedList = 31;
    public static readonly RULE_listItem = 32;
    public static readonly RULE_block = 33;
    public static readonly RULE_statement = 34;
    public static readonly RULE_simpleStatement = 35;
    public static readonly RULE_condition = 36;
    public static readonly RULE_commaExpression = 37;
    public static readonly RULE_expression = 38;
    public static readonly RULE_primary = 39;
    public static readonly RULE_capture = 40;

    public static readonly literalNames = [
        null, "'&'", "'&&'", "'->'", "':'", "','", "'='", "'default'", "'delete'", 
        "';'", "'::'", "'('", "')'", "'operator'", "'['", "']'", "'+'", 
        "'-'", "'*'", "'/'", "'%'", "'^'", "'|'", "'~'", "'!'", "'<'", "'>'", 
        "'+='", "'-='", "'*='", "'/='", "'%='", "'^='", "'&='", "'|='", 
        "'<<'", "'>>'", "'<<='", "'>>='", "'=='", "'!='", "'<='", "'>='", 
        "'||'", "'++'", "'--'", "'...'", "'template'", "'typename'", "'class'", 
        "'using'", "'namespace'", "'static_assert'", "'decltype'", "'__launch_bounds__'", 
        "'alignas'", "'struct'", "'union'", "'enum'", "'{'", "'}'", "'.'", 
        "'if'", "'else'", "'switch'", "'while'", "'do'", "'for'", "'return'", 
        "'break'", "'continue'", "'goto'", "'case'", "'sizeof'", "'alignof'", 
        "'?'", "'true'", "'false'", "'nullptr'", "'this'", "'static_cast'", 
        "'reinterpret_cast'", "'const_cast'"
    ];

    public static readonly symbolicNames = [
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, null, null, null, null, null, 
        null, null, null, null, null, null, "Identifier", "Number", "String", 
        "Character", "Pragma", "BuiltinType", "Modifier", "TypeMark", "Open", 
        "Close", "InitHead", "RangeHead", "LastPragma", "ScopeOf", "ClassBody", 
        "Unsupported", "Stray"
    ];
    public static readonly ruleNames = [
        "functionUnit", "declarationUnit", "bodyUnit", "nameUnit", "name", 
        "namePart", "operatorName", "templateArguments", "templateArgument", 
        "templateHead", "templateParameter", "declaration", "specifier", 
        "simpleType", "attribute", "classSpecifier", "baseClass", "enumSpecifier", 
        "enumerator", "initDeclarator", "declarator", "abstractDeclarator", 
        "pointerOperator", "arrayBound", "typeId", "parameters", "parameter", 
        "memberInitializer", "initializer", "clause", "argumentList", "bracedList", 
        "listItem", "block", "statement", "simpleStatement", "condition", 
        "commaExpression", "expression", "primary", "capture",
    ];

    public get grammarFileName(): string { return "Cuda.g4"; }
    public get literalNames(): (string | null)[] { return CudaParser.literalNames; }
    public get symbolicNames(): (string | null)[] { return CudaParser.symbolicNames; }
    public get ruleNames(): string[] { return CudaParser.ruleNames; }
    public get serializedATN(): number[] { return CudaParser._serializedATN; }

    protected createFailedPredicateException(predicate?: string, message?: string): antlr.FailedPredicateException {
        return new antlr.FailedPredicateException(this, predicate, message);
    }

    public constructor(input: antlr.TokenStream) {
        super(input);
    }
    public functionUnit(): FunctionUnitContext {
        let localContext = new FunctionUnitContext(this.context, this.state);
        this.enterRule(localContext, 0, CudaParser.RULE_functionUnit);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 85;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 47) {
                {
                {
                this.state = 82;
                this.templateHead();
                }
                }
                this.state = 87;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 91;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0)) {
                {
                {
                this.state = 88;
                this.specifier();
                }
                }
                this.state = 93;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 97;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                {
                {
                this.state = 94;
                this.pointerOperator();
                }
                }
                this.state = 99;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 100;
            this.name();
            this.state = 101;
            this.parameters();
            this.state = 105;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 1 || _la === 2 || _la === 89) {
                {
                {
                this.state = 102;
                _la = this.tokenStream.LA(1);
                if(!(_la === 1 || _la === 2 || _la === 89)) {
                this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
                }
                this.state = 107;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 110;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 3) {
                {
                this.state = 108;
                this.match(CudaParser.T__2);
                this.state = 109;
                this.typeId();
                }
            }

            this.state = 121;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 4) {
                {
                this.state = 112;
                this.match(CudaParser.T__3);
                this.state = 113;
                this.memberInitializer();
                this.state = 118;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 114;
                    this.match(CudaParser.T__4);
                    this.state = 115;
                    this.memberInitializer();
                    }
                    }
                    this.state = 120;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 125;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6) {
                {
                this.state = 123;
                this.match(CudaParser.T__5);
                this.state = 124;
                localContext._special = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 7 || _la === 8 || _la === 84)) {
                    localContext._special = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
            }

            this.state = 128;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 9) {
                {
                this.state = 127;
                this.match(CudaParser.T__8);
                }
            }

            this.state = 130;
            this.match(CudaParser.EOF);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public declarationUnit(): DeclarationUnitContext {
        let localContext = new DeclarationUnitContext(this.context, this.state);
        this.enterRule(localContext, 2, CudaParser.RULE_declarationUnit);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 135;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 47) {
                {
                {
                this.state = 132;
                this.templateHead();
                }
                }
                this.state = 137;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 138;
            this.declaration();
            this.state = 139;
            this.match(CudaParser.EOF);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public bodyUnit(): BodyUnitContext {
        let localContext = new BodyUnitContext(this.context, this.state);
        this.enterRule(localContext, 4, CudaParser.RULE_bodyUnit);
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 141;
            this.block();
            this.state = 142;
            this.match(CudaParser.EOF);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public nameUnit(): NameUnitContext {
        let localContext = new NameUnitContext(this.context, this.state);
        this.enterRule(localContext, 6, CudaParser.RULE_nameUnit);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 145;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 90) {
                {
                this.state = 144;
                this.match(CudaParser.TypeMark);
                }
            }

            this.state = 147;
            this.name();
            this.state = 148;
            this.match(CudaParser.EOF);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public name(): NameContext {
        let localContext = new NameContext(this.context, this.state);
        this.enterRule(localContext, 8, CudaParser.RULE_name);
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 157;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__9:
                {
                this.state = 150;
                localContext._root = this.match(CudaParser.T__9);
                }
                break;
            case CudaParser.ScopeOf:
                {
                this.state = 151;
                this.match(CudaParser.ScopeOf);
                this.state = 152;
                this.match(CudaParser.T__10);
                this.state = 153;
                this.commaExpression();
                this.state = 154;
                this.match(CudaParser.T__11);
                this.state = 155;
                this.match(CudaParser.T__9);
                }
                break;
            case CudaParser.T__12:
            case CudaParser.Identifier:
                break;
            default:
                break;
            }
            this.state = 159;
            this.namePart();
            this.state = 164;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 12, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    {
                    {
                    this.state = 160;
                    this.match(CudaParser.T__9);
                    this.state = 161;
                    this.namePart();
                    }
                    }
                }
                this.state = 166;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 12, this.context);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public namePart(): NamePartContext {
        let localContext = new NamePartContext(this.context, this.state);
        this.enterRule(localContext, 10, CudaParser.RULE_namePart);
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 169;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.Identifier:
                {
                this.state = 167;
                this.match(CudaParser.Identifier);
                }
                break;
            case CudaParser.T__12:
                {
                this.state = 168;
                this.operatorName();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            this.state = 172;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 14, this.context) ) {
            case 1:
                {
                this.state = 171;
                this.templateArguments();
                }
                break;
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public operatorName(): OperatorNameContext {
        let localContext = new OperatorNameContext(this.context, this.state);
        this.enterRule(localContext, 12, CudaParser.RULE_operatorName);
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 174;
            this.match(CudaParser.T__12);
            this.state = 225;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__10:
                {
                this.state = 175;
                this.match(CudaParser.T__10);
                this.state = 176;
                this.match(CudaParser.T__11);
                }
                break;
            case CudaParser.T__13:
                {
                this.state = 177;
                this.match(CudaParser.T__13);
                this.state = 178;
                this.match(CudaParser.T__14);
                }
                break;
            case CudaParser.T__15:
                {
                this.state = 179;
                this.match(CudaParser.T__15);
                }
                break;
            case CudaParser.T__16:
                {
                this.state = 180;
                this.match(CudaParser.T__16);
                }
                break;
            case CudaParser.T__17:
                {
                this.state = 181;
                this.match(CudaParser.T__17);
                }
                break;
            case CudaParser.T__18:
                {
                this.state = 182;
                this.match(CudaParser.T__18);
                }
                break;
            case CudaParser.T__19:
                {
                this.state = 183;
                this.match(CudaParser.T__19);
                }
                break;
            case CudaParser.T__20:
                {
                this.state = 184;
                this.match(CudaParser.T__20);
                }
                break;
            case CudaParser.T__0:
                {
                this.state = 185;
                this.match(CudaParser.T__0);
                }
                break;
            case CudaParser.T__21:
                {
                this.state = 186;
                this.match(CudaParser.T__21);
                }
                break;
            case CudaParser.T__22:
                {
                this.state = 187;
                this.match(CudaParser.T__22);
                }
                break;
            case CudaParser.T__23:
                {
                this.state = 188;
                this.match(CudaParser.T__23);
                }
                break;
            case CudaParser.T__5:
                {
                this.state = 189;
                this.match(CudaParser.T__5);
                }
                break;
            case CudaParser.T__24:
                {
                this.state = 190;
                this.match(CudaParser.T__24);
                }
                break;
            case CudaParser.T__25:
                {
                this.state = 191;
                this.match(CudaParser.T__25);
                }
                break;
            case CudaParser.T__26:
                {
                this.state = 192;
                this.match(CudaParser.T__26);
                }
                break;
            case CudaParser.T__27:
                {
                this.state = 193;
                this.match(CudaParser.T__27);
                }
                break;
            case CudaParser.T__28:
                {
                this.state = 194;
                this.match(CudaParser.T__28);
                }
                break;
            case CudaParser.T__29:
                {
                this.state = 195;
                this.match(CudaParser.T__29);
                }
                break;
            case CudaParser.T__30:
                {
                this.state = 196;
                this.match(CudaParser.T__30);
                }
                break;
            case CudaParser.T__31:
                {
                this.state = 197;
                this.match(CudaParser.T__31);
                }
                break;
            case CudaParser.T__32:
                {
                this.state = 198;
                this.match(CudaParser.T__32);
                }
                break;
            case CudaParser.T__33:
                {
                this.state = 199;
                this.match(CudaParser.T__33);
                }
                break;
            case CudaParser.T__34:
                {
                this.state = 200;
                this.match(CudaParser.T__34);
                }
                break;
            case CudaParser.T__35:
                {
                this.state = 201;
                this.match(CudaParser.T__35);
                }
                break;
            case CudaParser.T__36:
                {
                this.state = 202;
                this.match(CudaParser.T__36);
                }
                break;
            case CudaParser.T__37:
                {
                this.state = 203;
                this.match(CudaParser.T__37);
                }
                break;
            case CudaParser.T__38:
                {
                this.state = 204;
                this.match(CudaParser.T__38);
                }
                break;
            case CudaParser.T__39:
                {
                this.state = 205;
                this.match(CudaParser.T__39);
                }
                break;
            case CudaParser.T__40:
                {
                this.state = 206;
                this.match(CudaParser.T__40);
                }
                break;
            case CudaParser.T__41:
                {
                this.state = 207;
                this.match(CudaParser.T__41);
                }
                break;
            case CudaParser.T__1:
                {
                this.state = 208;
                this.match(CudaParser.T__1);
                }
                break;
            case CudaParser.T__42:
                {
                this.state = 209;
                this.match(CudaParser.T__42);
                }
                break;
            case CudaParser.T__43:
                {
                this.state = 210;
                this.match(CudaParser.T__43);
                }
                break;
            case CudaParser.T__44:
                {
                this.state = 211;
                this.match(CudaParser.T__44);
                }
                break;
            case CudaParser.T__2:
                {
                this.state = 212;
                this.match(CudaParser.T__2);
                }
                break;
            case CudaParser.T__4:
                {
                this.state = 213;
                this.match(CudaParser.T__4);
                }
                break;
            case CudaParser.T__48:
            case CudaParser.T__52:
            case CudaParser.T__53:
            case CudaParser.T__54:
            case CudaParser.T__55:
            case CudaParser.T__56:
            case CudaParser.T__57:
            case CudaParser.BuiltinType:
            case CudaParser.Modifier:
            case CudaParser.TypeMark:
                {
                this.state = 215;
                this.errorHandler.sync(this);
                alternative = 1;
                do {
                    switch (alternative) {
                    case 1:
                        {
                        {
                        this.state = 214;
                        this.specifier();
                        }
                        }
                        break;
                    default:
                        throw new antlr.NoViableAltException(this);
                    }
                    this.state = 217;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 15, this.context);
                } while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER);
                this.state = 222;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 16, this.context);
                while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                    if (alternative === 1) {
                        {
                        {
                        this.state = 219;
                        this.pointerOperator();
                        }
                        }
                    }
                    this.state = 224;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 16, this.context);
                }
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public templateArguments(): TemplateArgumentsContext {
        let localContext = new TemplateArgumentsContext(this.context, this.state);
        this.enterRule(localContext, 14, CudaParser.RULE_templateArguments);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 227;
            this.match(CudaParser.Open);
            this.state = 236;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610645031) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5273599) !== 0)) {
                {
                this.state = 228;
                this.templateArgument();
                this.state = 233;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 229;
                    this.match(CudaParser.T__4);
                    this.state = 230;
                    this.templateArgument();
                    }
                    }
                    this.state = 235;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 238;
            this.match(CudaParser.Close);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public templateArgument(): TemplateArgumentContext {
        let localContext = new TemplateArgumentContext(this.context, this.state);
        this.enterRule(localContext, 16, CudaParser.RULE_templateArgument);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 242;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 20, this.context) ) {
            case 1:
                {
                this.state = 240;
                this.typeId();
                }
                break;
            case 2:
                {
                this.state = 241;
                this.expression(0);
                }
                break;
            }
            this.state = 245;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 46) {
                {
                this.state = 244;
                localContext._pack = this.match(CudaParser.T__45);
                }
            }

            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public templateHead(): TemplateHeadContext {
        let localContext = new TemplateHeadContext(this.context, this.state);
        this.enterRule(localContext, 18, CudaParser.RULE_templateHead);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 247;
            this.match(CudaParser.T__46);
            this.state = 260;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 91) {
                {
                this.state = 248;
                this.match(CudaParser.Open);
                this.state = 257;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (((((_la - 47)) & ~0x1F) === 0 && ((1 << (_la - 47)) & 4039) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0)) {
                    {
                    this.state = 249;
                    this.templateParameter();
                    this.state = 254;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 250;
                        this.match(CudaParser.T__4);
                        this.state = 251;
                        this.templateParameter();
                        }
                        }
                        this.state = 256;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 259;
                this.match(CudaParser.Close);
                }
            }

            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public templateParameter(): TemplateParameterContext {
        let localContext = new TemplateParameterContext(this.context, this.state);
        this.enterRule(localContext, 20, CudaParser.RULE_templateParameter);
        let _la: number;
        try {
            this.state = 277;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 29, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 263;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 47) {
                    {
                    this.state = 262;
                    this.templateHead();
                    }
                }

                this.state = 265;
                _la = this.tokenStream.LA(1);
                if(!(_la === 48 || _la === 49)) {
                this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 267;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 46) {
                    {
                    this.state = 266;
                    localContext._pack = this.match(CudaParser.T__45);
                    }
                }

                this.state = 270;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 83) {
                    {
                    this.state = 269;
                    this.match(CudaParser.Identifier);
                    }
                }

                this.state = 274;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 6) {
                    {
                    this.state = 272;
                    this.match(CudaParser.T__5);
                    this.state = 273;
                    this.typeId();
                    }
                }

                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 276;
                this.parameter();
                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public declaration(): DeclarationContext {
        let localContext = new DeclarationContext(this.context, this.state);
        this.enterRule(localContext, 22, CudaParser.RULE_declaration);
        let _la: number;
        try {
            this.state = 332;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 37, this.context) ) {
            case 1:
                localContext = new AliasDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 279;
                this.match(CudaParser.T__49);
                this.state = 280;
                this.match(CudaParser.Identifier);
                this.state = 281;
                this.match(CudaParser.T__5);
                this.state = 282;
                this.typeId();
                this.state = 283;
                this.match(CudaParser.T__8);
                }
                break;
            case 2:
                localContext = new UsingDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 285;
                this.match(CudaParser.T__49);
                this.state = 287;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 51) {
                    {
                    this.state = 286;
                    (localContext as UsingDeclarationContext)._directive = this.match(CudaParser.T__50);
                    }
                }

                this.state = 290;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 90) {
                    {
                    this.state = 289;
                    this.match(CudaParser.TypeMark);
                    }
                }

                this.state = 292;
                this.name();
                this.state = 293;
                this.match(CudaParser.T__8);
                }
                break;
            case 3:
                localContext = new NamespaceAliasContext(localContext);
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 295;
                this.match(CudaParser.T__50);
                this.state = 296;
                this.match(CudaParser.Identifier);
                this.state = 297;
                this.match(CudaParser.T__5);
                this.state = 298;
                this.name();
                this.state = 299;
                this.match(CudaParser.T__8);
                }
                break;
            case 4:
                localContext = new StaticAssertionContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 301;
                this.match(CudaParser.T__51);
                this.state = 302;
                this.match(CudaParser.T__10);
                this.state = 303;
                this.expression(0);
                this.state = 310;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 304;
                    this.match(CudaParser.T__4);
                    this.state = 306;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    do {
                        {
                        {
                        this.state = 305;
                        this.match(CudaParser.String);
                        }
                        }
                        this.state = 308;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    } while (_la === 85);
                    }
                }

                this.state = 312;
                this.match(CudaParser.T__11);
                this.state = 313;
                this.match(CudaParser.T__8);
                }
                break;
            case 5:
                localContext = new SimpleDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 316;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 315;
                    this.specifier();
                    }
                    }
                    this.state = 318;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0));
                this.state = 328;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 289798) !== 0) || _la === 83 || _la === 96) {
                    {
                    this.state = 320;
                    this.initDeclarator();
                    this.state = 325;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 321;
                        this.match(CudaParser.T__4);
                        this.state = 322;
                        this.initDeclarator();
                        }
                        }
                        this.state = 327;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 330;
                this.match(CudaParser.T__8);
                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public specifier(): SpecifierContext {
        let localContext = new SpecifierContext(this.context, this.state);
        this.enterRule(localContext, 24, CudaParser.RULE_specifier);
        try {
            this.state = 339;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.Modifier:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 334;
                this.match(CudaParser.Modifier);
                }
                break;
            case CudaParser.T__53:
            case CudaParser.T__54:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 335;
                this.attribute();
                }
                break;
            case CudaParser.T__52:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 336;
                this.simpleType();
                }
                break;
            case CudaParser.T__48:
            case CudaParser.T__55:
            case CudaParser.T__56:
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 337;
                this.classSpecifier();
                }
                break;
            case CudaParser.T__57:
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 338;
                this.enumSpecifier();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public simpleType(): SimpleTypeContext {
        let localContext = new SimpleTypeContext(this.context, this.state);
        this.enterRule(localContext, 26, CudaParser.RULE_simpleType);
        try {
            this.state = 349;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.BuiltinType:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 341;
                this.match(CudaParser.BuiltinType);
                }
                break;
            case CudaParser.TypeMark:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 342;
                this.match(CudaParser.TypeMark);
                this.state = 343;
                this.name();
                }
                break;
            case CudaParser.T__52:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 344;
                this.match(CudaParser.T__52);
                this.state = 345;
                this.match(CudaParser.T__10);
                this.state = 346;
                this.commaExpression();
                this.state = 347;
                this.match(CudaParser.T__11);
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public attribute(): AttributeContext {
        let localContext = new AttributeContext(this.context, this.state);
        this.enterRule(localContext, 28, CudaParser.RULE_attribute);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 351;
            localContext._keyword = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!(_la === 54 || _la === 55)) {
                localContext._keyword = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 352;
            this.match(CudaParser.T__10);
            this.state = 353;
            this.templateArgument();
            this.state = 358;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 5) {
                {
                {
                this.state = 354;
                this.match(CudaParser.T__4);
                this.state = 355;
                this.templateArgument();
                }
                }
                this.state = 360;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 361;
            this.match(CudaParser.T__11);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public classSpecifier(): ClassSpecifierContext {
        let localContext = new ClassSpecifierContext(this.context, this.state);
        this.enterRule(localContext, 30, CudaParser.RULE_classSpecifier);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 363;
            localContext._key = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!(((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 385) !== 0))) {
                localContext._key = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 367;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 54 || _la === 55) {
                {
                {
                this.state = 364;
                this.attribute();
                }
                }
                this.state = 369;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 371;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 10 || _la === 13 || _la === 83 || _la === 96) {
                {
                this.state = 370;
                this.name();
                }
            }

            this.state = 382;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 4) {
                {
                this.state = 373;
                this.match(CudaParser.T__3);
                this.state = 374;
                this.baseClass();
                this.state = 379;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 375;
                    this.match(CudaParser.T__4);
                    this.state = 376;
                    this.baseClass();
                    }
                    }
                    this.state = 381;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 384;
            this.match(CudaParser.ClassBody);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public baseClass(): BaseClassContext {
        let localContext = new BaseClassContext(this.context, this.state);
        this.enterRule(localContext, 32, CudaParser.RULE_baseClass);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 389;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 89) {
                {
                {
                this.state = 386;
                this.match(CudaParser.Modifier);
                }
                }
                this.state = 391;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 393;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 90) {
                {
                this.state = 392;
                this.match(CudaParser.TypeMark);
                }
            }

            this.state = 395;
            this.name();
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public enumSpecifier(): EnumSpecifierContext {
        let localContext = new EnumSpecifierContext(this.context, this.state);
        this.enterRule(localContext, 34, CudaParser.RULE_enumSpecifier);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 397;
            this.match(CudaParser.T__57);
            this.state = 399;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 49 || _la === 56) {
                {
                this.state = 398;
                localContext._scoped = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 49 || _la === 56)) {
                    localContext._scoped = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
            }

            this.state = 402;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 83) {
                {
                this.state = 401;
                this.match(CudaParser.Identifier);
                }
            }

            this.state = 410;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 4) {
                {
                this.state = 404;
                this.match(CudaParser.T__3);
                this.state = 406;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 405;
                    this.simpleType();
                    }
                    }
                    this.state = 408;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (_la === 53 || _la === 88 || _la === 90);
                }
            }

            this.state = 412;
            this.match(CudaParser.T__58);
            this.state = 419;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 83) {
                {
                {
                this.state = 413;
                this.enumerator();
                this.state = 415;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 414;
                    this.match(CudaParser.T__4);
                    }
                }

                }
                }
                this.state = 421;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 422;
            this.match(CudaParser.T__59);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public enumerator(): EnumeratorContext {
        let localContext = new EnumeratorContext(this.context, this.state);
        this.enterRule(localContext, 36, CudaParser.RULE_enumerator);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 424;
            this.match(CudaParser.Identifier);
            this.state = 427;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6) {
                {
                this.state = 425;
                this.match(CudaParser.T__5);
                this.state = 426;
                this.expression(0);
                }
            }

            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public initDeclarator(): InitDeclaratorContext {
        let localContext = new InitDeclaratorContext(this.context, this.state);
        this.enterRule(localContext, 38, CudaParser.RULE_initDeclarator);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 446;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 56, this.context) ) {
            case 1:
                {
                this.state = 429;
                this.declarator();
                }
                break;
            case 2:
                {
                this.state = 433;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                    {
                    {
                    this.state = 430;
                    this.pointerOperator();
                    }
                    }
                    this.state = 435;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 436;
                this.match(CudaParser.T__13);
                this.state = 437;
                this.match(CudaParser.Identifier);
                this.state = 442;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 438;
                    this.match(CudaParser.T__4);
                    this.state = 439;
                    this.match(CudaParser.Identifier);
                    }
                    }
                    this.state = 444;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 445;
                this.match(CudaParser.T__14);
                }
                break;
            }
            this.state = 454;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 58, this.context) ) {
            case 1:
                {
                this.state = 448;
                this.match(CudaParser.T__3);
                this.state = 449;
                localContext._width = this.expression(0);
                this.state = 451;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 59) {
                    {
                    this.state = 450;
                    this.bracedList();
                    }
                }

                }
                break;
            case 2:
                {
                this.state = 453;
                this.initializer();
                }
                break;
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public declarator(): DeclaratorContext {
        let localContext = new DeclaratorContext(this.context, this.state);
        this.enterRule(localContext, 40, CudaParser.RULE_declarator);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 459;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                {
                {
                this.state = 456;
                this.pointerOperator();
                }
                }
                this.state = 461;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 469;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__9:
            case CudaParser.T__12:
            case CudaParser.Identifier:
            case CudaParser.ScopeOf:
                {
                this.state = 462;
                this.name();
                }
                break;
            case CudaParser.T__10:
                {
                this.state = 463;
                this.match(CudaParser.T__10);
                this.state = 464;
                localContext._nested = this.declarator();
                this.state = 465;
                this.match(CudaParser.T__11);
                this.state = 467;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 60, this.context) ) {
                case 1:
                    {
                    this.state = 466;
                    this.parameters();
                    }
                    break;
                }
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            this.state = 474;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 14) {
                {
                {
                this.state = 471;
                this.arrayBound();
                }
                }
                this.state = 476;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public abstractDeclarator(): AbstractDeclaratorContext {
        let localContext = new AbstractDeclaratorContext(this.context, this.state);
        this.enterRule(localContext, 42, CudaParser.RULE_abstractDeclarator);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 480;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                {
                {
                this.state = 477;
                this.pointerOperator();
                }
                }
                this.state = 482;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 494;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 11) {
                {
                this.state = 483;
                this.match(CudaParser.T__10);
                this.state = 485;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 484;
                    localContext._pointerOperator = this.pointerOperator();
                    localContext._inner.push(localContext._pointerOperator!);
                    }
                    }
                    this.state = 487;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0));
                this.state = 489;
                this.match(CudaParser.T__11);
                this.state = 492;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__10:
                    {
                    this.state = 490;
                    this.parameters();
                    }
                    break;
                case CudaParser.T__13:
                    {
                    this.state = 491;
                    this.arrayBound();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                }
            }

            this.state = 499;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 14) {
                {
                {
                this.state = 496;
                this.arrayBound();
                }
                }
                this.state = 501;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public pointerOperator(): PointerOperatorContext {
        let localContext = new PointerOperatorContext(this.context, this.state);
        this.enterRule(localContext, 44, CudaParser.RULE_pointerOperator);
        let _la: number;
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 502;
            localContext._operator = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0))) {
                localContext._operator = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 506;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 68, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    {
                    {
                    this.state = 503;
                    this.match(CudaParser.Modifier);
                    }
                    }
                }
                this.state = 508;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 68, this.context);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public arrayBound(): ArrayBoundContext {
        let localContext = new ArrayBoundContext(this.context, this.state);
        this.enterRule(localContext, 46, CudaParser.RULE_arrayBound);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 509;
            this.match(CudaParser.T__13);
            this.state = 511;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610613255) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5265407) !== 0)) {
                {
                this.state = 510;
                this.expression(0);
                }
            }

            this.state = 513;
            this.match(CudaParser.T__14);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public typeId(): TypeIdContext {
        let localContext = new TypeIdContext(this.context, this.state);
        this.enterRule(localContext, 48, CudaParser.RULE_typeId);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 516;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            do {
                {
                {
                this.state = 515;
                this.specifier();
                }
                }
                this.state = 518;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            } while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0));
            this.state = 520;
            this.abstractDeclarator();
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public parameters(): ParametersContext {
        let localContext = new ParametersContext(this.context, this.state);
        this.enterRule(localContext, 50, CudaParser.RULE_parameters);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 522;
            this.match(CudaParser.T__10);
            this.state = 531;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0)) {
                {
                this.state = 523;
                this.parameter();
                this.state = 528;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 524;
                    this.match(CudaParser.T__4);
                    this.state = 525;
                    this.parameter();
                    }
                    }
                    this.state = 530;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 533;
            this.match(CudaParser.T__11);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public parameter(): ParameterContext {
        let localContext = new ParameterContext(this.context, this.state);
        this.enterRule(localContext, 52, CudaParser.RULE_parameter);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 536;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            do {
                {
                {
                this.state = 535;
                this.specifier();
                }
                }
                this.state = 538;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            } while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0));
            this.state = 548;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 76, this.context) ) {
            case 1:
                {
                this.state = 540;
                this.declarator();
                }
                break;
            case 2:
                {
                this.state = 541;
                this.abstractDeclarator();
                this.state = 546;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 46) {
                    {
                    this.state = 542;
                    localContext._pack = this.match(CudaParser.T__45);
                    this.state = 544;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    if (_la === 83) {
                        {
                        this.state = 543;
                        this.match(CudaParser.Identifier);
                        }
                    }

                    }
                }

                }
                break;
            }
            this.state = 552;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6) {
                {
                this.state = 550;
                this.match(CudaParser.T__5);
                this.state = 551;
                this.clause();
                }
            }

            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public memberInitializer(): MemberInitializerContext {
        let localContext = new MemberInitializerContext(this.context, this.state);
        this.enterRule(localContext, 54, CudaParser.RULE_memberInitializer);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 555;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 90) {
                {
                this.state = 554;
                this.match(CudaParser.TypeMark);
                }
            }

            this.state = 557;
            this.name();
            this.state = 560;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__10:
                {
                this.state = 558;
                this.argumentList();
                }
                break;
            case CudaParser.T__58:
                {
                this.state = 559;
                this.bracedList();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public initializer(): InitializerContext {
        let localContext = new InitializerContext(this.context, this.state);
        this.enterRule(localContext, 56, CudaParser.RULE_initializer);
        try {
            this.state = 566;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__5:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 562;
                this.match(CudaParser.T__5);
                this.state = 563;
                this.clause();
                }
                break;
            case CudaParser.T__10:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 564;
                this.argumentList();
                }
                break;
            case CudaParser.T__58:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 565;
                this.bracedList();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public clause(): ClauseContext {
        let localContext = new ClauseContext(this.context, this.state);
        this.enterRule(localContext, 58, CudaParser.RULE_clause);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 570;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__0:
            case CudaParser.T__9:
            case CudaParser.T__10:
            case CudaParser.T__12:
            case CudaParser.T__13:
            case CudaParser.T__15:
            case CudaParser.T__16:
            case CudaParser.T__17:
            case CudaParser.T__22:
            case CudaParser.T__23:
            case CudaParser.T__43:
            case CudaParser.T__44:
            case CudaParser.T__45:
            case CudaParser.T__52:
            case CudaParser.T__72:
            case CudaParser.T__73:
            case CudaParser.T__75:
            case CudaParser.T__76:
            case CudaParser.T__77:
            case CudaParser.T__78:
            case CudaParser.T__79:
            case CudaParser.T__80:
            case CudaParser.T__81:
            case CudaParser.Identifier:
            case CudaParser.Number:
            case CudaParser.String:
            case CudaParser.Character:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
            case CudaParser.ScopeOf:
            case CudaParser.Unsupported:
                {
                this.state = 568;
                this.expression(0);
                }
                break;
            case CudaParser.T__58:
                {
                this.state = 569;
                this.bracedList();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            this.state = 573;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 46) {
                {
                this.state = 572;
                localContext._pack = this.match(CudaParser.T__45);
                }
            }

            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public argumentList(): ArgumentListContext {
        let localContext = new ArgumentListContext(this.context, this.state);
        this.enterRule(localContext, 60, CudaParser.RULE_argumentList);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 575;
            this.match(CudaParser.T__10);
            this.state = 584;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610646023) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5265407) !== 0)) {
                {
                this.state = 576;
                this.clause();
                this.state = 581;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 577;
                    this.match(CudaParser.T__4);
                    this.state = 578;
                    this.clause();
                    }
                    }
                    this.state = 583;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 586;
            this.match(CudaParser.T__11);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public bracedList(): BracedListContext {
        let localContext = new BracedListContext(this.context, this.state);
        this.enterRule(localContext, 62, CudaParser.RULE_bracedList);
        let _la: number;
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 588;
            this.match(CudaParser.T__58);
            this.state = 600;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610777095) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5265407) !== 0)) {
                {
                this.state = 589;
                this.listItem();
                this.state = 594;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 85, this.context);
                while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                    if (alternative === 1) {
                        {
                        {
                        this.state = 590;
                        this.match(CudaParser.T__4);
                        this.state = 591;
                        this.listItem();
                        }
                        }
                    }
                    this.state = 596;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 85, this.context);
                }
                this.state = 598;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 597;
                    this.match(CudaParser.T__4);
                    }
                }

                }
            }

            this.state = 602;
            this.match(CudaParser.T__59);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public listItem(): ListItemContext {
        let localContext = new ListItemContext(this.context, this.state);
        this.enterRule(localContext, 64, CudaParser.RULE_listItem);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 607;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 61) {
                {
                this.state = 604;
                this.match(CudaParser.T__60);
                this.state = 605;
                this.match(CudaParser.Identifier);
                this.state = 606;
                this.match(CudaParser.T__5);
                }
            }

            this.state = 609;
            this.clause();
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public block(): BlockContext {
        let localContext = new BlockContext(this.context, this.state);
        this.enterRule(localContext, 66, CudaParser.RULE_block);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 611;
            this.match(CudaParser.T__58);
            this.state = 615;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652866) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2146762727) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5799935) !== 0)) {
                {
                {
                this.state = 612;
                this.statement();
                }
                }
                this.state = 617;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 618;
            this.match(CudaParser.T__59);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public statement(): StatementContext {
        let localContext = new StatementContext(this.context, this.state);
        this.enterRule(localContext, 68, CudaParser.RULE_statement);
        let _la: number;
        try {
            this.state = 711;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 101, this.context) ) {
            case 1:
                localContext = new BlockStatementContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 620;
                this.block();
                }
                break;
            case 2:
                localContext = new IfStatementContext(localContext);
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 621;
                this.match(CudaParser.T__61);
                this.state = 623;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 89) {
                    {
                    this.state = 622;
                    this.match(CudaParser.Modifier);
                    }
                }

                this.state = 628;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__10:
                    {
                    this.state = 625;
                    this.match(CudaParser.T__10);
                    }
                    break;
                case CudaParser.InitHead:
                    {
                    this.state = 626;
                    this.match(CudaParser.InitHead);
                    this.state = 627;
                    this.simpleStatement();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                this.state = 630;
                this.condition();
                this.state = 631;
                this.match(CudaParser.T__11);
                this.state = 632;
                this.statement();
                this.state = 635;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 92, this.context) ) {
                case 1:
                    {
                    this.state = 633;
                    this.match(CudaParser.T__62);
                    this.state = 634;
                    this.statement();
                    }
                    break;
                }
                }
                break;
            case 3:
                localContext = new SwitchStatementContext(localContext);
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 637;
                this.match(CudaParser.T__63);
                this.state = 641;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__10:
                    {
                    this.state = 638;
                    this.match(CudaParser.T__10);
                    }
                    break;
                case CudaParser.InitHead:
                    {
                    this.state = 639;
                    this.match(CudaParser.InitHead);
                    this.state = 640;
                    this.simpleStatement();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                this.state = 643;
                this.condition();
                this.state = 644;
                this.match(CudaParser.T__11);
                this.state = 645;
                this.statement();
                }
                break;
            case 4:
                localContext = new WhileStatementContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 647;
                this.match(CudaParser.T__64);
                this.state = 648;
                this.match(CudaParser.T__10);
                this.state = 649;
                this.condition();
                this.state = 650;
                this.match(CudaParser.T__11);
                this.state = 651;
                this.statement();
                }
                break;
            case 5:
                localContext = new DoStatementContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 653;
                this.match(CudaParser.T__65);
                this.state = 654;
                this.statement();
                this.state = 655;
                this.match(CudaParser.T__64);
                this.state = 656;
                this.match(CudaParser.T__10);
                this.state = 657;
                this.commaExpression();
                this.state = 658;
                this.match(CudaParser.T__11);
                this.state = 659;
                this.match(CudaParser.T__8);
                }
                break;
            case 6:
                localContext = new RangeStatementContext(localContext);
                this.enterOuterAlt(localContext, 6);
                {
                this.state = 661;
                this.match(CudaParser.T__66);
                this.state = 662;
                this.match(CudaParser.RangeHead);
                this.state = 664;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 663;
                    this.specifier();
                    }
                    }
                    this.state = 666;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0));
                this.state = 668;
                this.initDeclarator();
                this.state = 669;
                this.match(CudaParser.T__3);
                this.state = 670;
                this.clause();
                this.state = 671;
                this.match(CudaParser.T__11);
                this.state = 672;
                this.statement();
                }
                break;
            case 7:
                localContext = new ForStatementContext(localContext);
                this.enterOuterAlt(localContext, 7);
                {
                this.state = 674;
                this.match(CudaParser.T__66);
                this.state = 675;
                this.match(CudaParser.T__10);
                this.state = 676;
                this.simpleStatement();
                this.state = 678;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610645031) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5273599) !== 0)) {
                    {
                    this.state = 677;
                    this.condition();
                    }
                }

                this.state = 680;
                this.match(CudaParser.T__8);
                this.state = 682;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610613255) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5265407) !== 0)) {
                    {
                    this.state = 681;
                    this.commaExpression();
                    }
                }

                this.state = 684;
                this.match(CudaParser.T__11);
                this.state = 685;
                this.statement();
                }
                break;
            case 8:
                localContext = new ReturnStatementContext(localContext);
                this.enterOuterAlt(localContext, 8);
                {
                this.state = 687;
                this.match(CudaParser.T__67);
                this.state = 690;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__0:
                case CudaParser.T__9:
                case CudaParser.T__10:
                case CudaParser.T__12:
                case CudaParser.T__13:
                case CudaParser.T__15:
                case CudaParser.T__16:
                case CudaParser.T__17:
                case CudaParser.T__22:
                case CudaParser.T__23:
                case CudaParser.T__43:
                case CudaParser.T__44:
                case CudaParser.T__45:
                case CudaParser.T__52:
                case CudaParser.T__72:
                case CudaParser.T__73:
                case CudaParser.T__75:
                case CudaParser.T__76:
                case CudaParser.T__77:
                case CudaParser.T__78:
                case CudaParser.T__79:
                case CudaParser.T__80:
                case CudaParser.T__81:
                case CudaParser.Identifier:
                case CudaParser.Number:
                case CudaParser.String:
                case CudaParser.Character:
                case CudaParser.BuiltinType:
                case CudaParser.TypeMark:
                case CudaParser.ScopeOf:
                case CudaParser.Unsupported:
                    {
                    this.state = 688;
                    this.commaExpression();
                    }
                    break;
                case CudaParser.T__58:
                    {
                    this.state = 689;
                    this.bracedList();
                    }
                    break;
                case CudaParser.T__8:
                    break;
                default:
                    break;
                }
                this.state = 692;
                this.match(CudaParser.T__8);
                }
                break;
            case 9:
                localContext = new JumpStatementContext(localContext);
                this.enterOuterAlt(localContext, 9);
                {
                this.state = 693;
                (localContext as JumpStatementContext)._keyword = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 69)) & ~0x1F) === 0 && ((1 << (_la - 69)) & 7) !== 0))) {
                    (localContext as JumpStatementContext)._keyword = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 695;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 83) {
                    {
                    this.state = 694;
                    this.match(CudaParser.Identifier);
                    }
                }

                this.state = 697;
                this.match(CudaParser.T__8);
                }
                break;
            case 10:
                localContext = new LabelStatementContext(localContext);
                this.enterOuterAlt(localContext, 10);
                {
                this.state = 702;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__71:
                    {
                    this.state = 698;
                    this.match(CudaParser.T__71);
                    this.state = 699;
                    this.expression(0);
                    }
                    break;
                case CudaParser.T__6:
                    {
                    this.state = 700;
                    this.match(CudaParser.T__6);
                    }
                    break;
                case CudaParser.Identifier:
                    {
                    this.state = 701;
                    this.match(CudaParser.Identifier);
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                this.state = 704;
                this.match(CudaParser.T__3);
                }
                break;
            case 11:
                localContext = new PragmaStatementContext(localContext);
                this.enterOuterAlt(localContext, 11);
                {
                this.state = 708;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.Pragma:
                    {
                    this.state = 705;
                    this.match(CudaParser.Pragma);
                    this.state = 706;
                    this.statement();
                    }
                    break;
                case CudaParser.LastPragma:
                    {
                    this.state = 707;
                    this.match(CudaParser.LastPragma);
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                }
                break;
            case 12:
                localContext = new PlainStatementContext(localContext);
                this.enterOuterAlt(localContext, 12);
                {
                this.state = 710;
                this.simpleStatement();
                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public simpleStatement(): SimpleStatementContext {
        let localContext = new SimpleStatementContext(this.context, this.state);
        this.enterRule(localContext, 70, CudaParser.RULE_simpleStatement);
        let _la: number;
        try {
            this.state = 718;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 103, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 714;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25652226) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 1610613255) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 5265407) !== 0)) {
                    {
                    this.state = 713;
                    this.commaExpression();
                    }
                }

                this.state = 716;
                this.match(CudaParser.T__8);
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 717;
                this.declaration();
                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public condition(): ConditionContext {
        let localContext = new ConditionContext(this.context, this.state);
        this.enterRule(localContext, 72, CudaParser.RULE_condition);
        let _la: number;
        try {
            this.state = 728;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 105, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 720;
                this.commaExpression();
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 722;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 721;
                    this.specifier();
                    }
                    }
                    this.state = 724;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 49)) & ~0x1F) === 0 && ((1 << (_la - 49)) & 1009) !== 0) || ((((_la - 88)) & ~0x1F) === 0 && ((1 << (_la - 88)) & 7) !== 0));
                this.state = 726;
                this.initDeclarator();
                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public commaExpression(): CommaExpressionContext {
        let localContext = new CommaExpressionContext(this.context, this.state);
        this.enterRule(localContext, 74, CudaParser.RULE_commaExpression);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 730;
            this.expression(0);
            this.state = 735;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 5) {
                {
                {
                this.state = 731;
                this.match(CudaParser.T__4);
                this.state = 732;
                this.expression(0);
                }
                }
                this.state = 737;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }

    public expression(): ExpressionContext;
    public expression(_p: number): ExpressionContext;
    public expression(_p?: number): ExpressionContext {
        if (_p === undefined) {
            _p = 0;
        }

        let parentContext = this.context;
        let parentState = this.state;
        let localContext = new ExpressionContext(this.context, parentState);
        let previousContext = localContext;
        let _startState = 76;
        this.enterRecursionRule(localContext, 76, CudaParser.RULE_expression, _p);
        let _la: number;
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 757;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 107, this.context) ) {
            case 1:
                {
                localContext = new PrimaryExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;

                this.state = 739;
                this.primary();
                }
                break;
            case 2:
                {
                localContext = new SizeExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 740;
                (localContext as SizeExpressionContext)._operator = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 73 || _la === 74)) {
                    (localContext as SizeExpressionContext)._operator = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 741;
                this.match(CudaParser.T__10);
                this.state = 742;
                this.typeId();
                this.state = 743;
                this.match(CudaParser.T__11);
                }
                break;
            case 3:
                {
                localContext = new CompoundLiteralContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 745;
                this.match(CudaParser.T__10);
                this.state = 746;
                this.typeId();
                this.state = 747;
                this.match(CudaParser.T__11);
                this.state = 748;
                this.bracedList();
                }
                break;
            case 4:
                {
                localContext = new CastExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 750;
                this.match(CudaParser.T__10);
                this.state = 751;
                this.typeId();
                this.state = 752;
                this.match(CudaParser.T__11);
                this.state = 753;
                this.expression(14);
                }
                break;
            case 5:
                {
                localContext = new PrefixExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 755;
                (localContext as PrefixExpressionContext)._operator = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 25624578) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 536870915) !== 0))) {
                    (localContext as PrefixExpressionContext)._operator = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 756;
                this.expression(13);
                }
                break;
            }
            this.context!.stop = this.tokenStream.LT(-1);
            this.state = 815;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 110, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    if (this.parseListeners != null) {
                        this.triggerExitRuleEvent();
                    }
                    previousContext = localContext;
                    {
                    this.state = 813;
                    this.errorHandler.sync(this);
                    switch (this.interpreter.adaptivePredict(this.tokenStream, 109, this.context) ) {
                    case 1:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 759;
                        if (!(this.precpred(this.context, 12))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 12)");
                        }
                        this.state = 760;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 1835008) !== 0))) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 761;
                        this.expression(13);
                        }
                        break;
                    case 2:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 762;
                        if (!(this.precpred(this.context, 11))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 11)");
                        }
                        this.state = 763;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 16 || _la === 17)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 764;
                        this.expression(12);
                        }
                        break;
                    case 3:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 765;
                        if (!(this.precpred(this.context, 10))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 10)");
                        }
                        this.state = 766;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 35 || _la === 36)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 767;
                        this.expression(11);
                        }
                        break;
                    case 4:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 768;
                        if (!(this.precpred(this.context, 9))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 9)");
                        }
                        this.state = 769;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(((((_la - 25)) & ~0x1F) === 0 && ((1 << (_la - 25)) & 196611) !== 0))) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 770;
                        this.expression(10);
                        }
                        break;
                    case 5:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 771;
                        if (!(this.precpred(this.context, 8))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 8)");
                        }
                        this.state = 772;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 39 || _la === 40)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 773;
                        this.expression(9);
                        }
                        break;
                    case 6:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 774;
                        if (!(this.precpred(this.context, 7))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 7)");
                        }
                        this.state = 775;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__0);
                        this.state = 776;
                        this.expression(8);
                        }
                        break;
                    case 7:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 777;
                        if (!(this.precpred(this.context, 6))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 6)");
                        }
                        this.state = 778;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__20);
                        this.state = 779;
                        this.expression(7);
                        }
                        break;
                    case 8:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 780;
                        if (!(this.precpred(this.context, 5))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 5)");
                        }
                        this.state = 781;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__21);
                        this.state = 782;
                        this.expression(6);
                        }
                        break;
                    case 9:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 783;
                        if (!(this.precpred(this.context, 4))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 4)");
                        }
                        this.state = 784;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__1);
                        this.state = 785;
                        this.expression(5);
                        }
                        break;
                    case 10:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 786;
                        if (!(this.precpred(this.context, 3))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 3)");
                        }
                        this.state = 787;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__42);
                        this.state = 788;
                        this.expression(4);
                        }
                        break;
                    case 11:
                        {
                        localContext = new AssignmentExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 789;
                        if (!(this.precpred(this.context, 2))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 2)");
                        }
                        this.state = 795;
                        this.errorHandler.sync(this);
                        switch (this.tokenStream.LA(1)) {
                        case CudaParser.T__74:
                            {
                            this.state = 790;
                            (localContext as AssignmentExpressionContext)._operator = this.match(CudaParser.T__74);
                            this.state = 791;
                            this.commaExpression();
                            this.state = 792;
                            this.match(CudaParser.T__3);
                            }
                            break;
                        case CudaParser.T__5:
                        case CudaParser.T__26:
                        case CudaParser.T__27:
                        case CudaParser.T__28:
                        case CudaParser.T__29:
                        case CudaParser.T__30:
                        case CudaParser.T__31:
                        case CudaParser.T__32:
                        case CudaParser.T__33:
                        case CudaParser.T__36:
                        case CudaParser.T__37:
                            {
                            this.state = 794;
                            (localContext as AssignmentExpressionContext)._operator = this.tokenStream.LT(1);
                            _la = this.tokenStream.LA(1);
                            if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 4160749632) !== 0) || ((((_la - 32)) & ~0x1F) === 0 && ((1 << (_la - 32)) & 103) !== 0))) {
                                (localContext as AssignmentExpressionContext)._operator = this.errorHandler.recoverInline(this);
                            }
                            else {
                                this.errorHandler.reportMatch(this);
                                this.consume();
                            }
                            }
                            break;
                        default:
                            throw new antlr.NoViableAltException(this);
                        }
                        this.state = 797;
                        this.expression(2);
                        }
                        break;
                    case 12:
                        {
                        localContext = new IndexExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 798;
                        if (!(this.precpred(this.context, 20))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 20)");
                        }
                        this.state = 799;
                        this.match(CudaParser.T__13);
                        this.state = 800;
                        this.commaExpression();
                        this.state = 801;
                        this.match(CudaParser.T__14);
                        }
                        break;
                    case 13:
                        {
                        localContext = new CallExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 803;
                        if (!(this.precpred(this.context, 19))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 19)");
                        }
                        this.state = 804;
                        this.argumentList();
                        }
                        break;
                    case 14:
                        {
                        localContext = new MemberExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 805;
                        if (!(this.precpred(this.context, 18))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 18)");
                        }
                        this.state = 806;
                        (localContext as MemberExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 3 || _la === 61)) {
                            (localContext as MemberExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 807;
                        this.name();
                        }
                        break;
                    case 15:
                        {
                        localContext = new PostfixExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 808;
                        if (!(this.precpred(this.context, 17))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 17)");
                        }
                        this.state = 809;
                        (localContext as PostfixExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 44 || _la === 45)) {
                            (localContext as PostfixExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        }
                        break;
                    case 16:
                        {
                        localContext = new ListAssignmentContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 810;
                        if (!(this.precpred(this.context, 1))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 1)");
                        }
                        this.state = 811;
                        (localContext as ListAssignmentContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 2013265984) !== 0))) {
                            (localContext as ListAssignmentContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 812;
                        this.bracedList();
                        }
                        break;
                    }
                    }
                }
                this.state = 817;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 110, this.context);
            }
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.unrollRecursionContexts(parentContext);
        }
        return localContext;
    }
    public primary(): PrimaryContext {
        let localContext = new PrimaryContext(this.context, this.state);
        this.enterRule(localContext, 78, CudaParser.RULE_primary);
        let _la: number;
        try {
            let alternative: number;
            this.state = 874;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__45:
            case CudaParser.T__75:
            case CudaParser.T__76:
            case CudaParser.T__77:
            case CudaParser.T__78:
            case CudaParser.Number:
            case CudaParser.Character:
            case CudaParser.Unsupported:
                localContext = new AtomContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 818;
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 46)) & ~0x1F) === 0 && ((1 << (_la - 46)) & 3221225473) !== 0) || ((((_la - 78)) & ~0x1F) === 0 && ((1 << (_la - 78)) & 1048899) !== 0))) {
                this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
                break;
            case CudaParser.String:
                localContext = new StringLiteralContext(localContext);
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 820;
                this.errorHandler.sync(this);
                alternative = 1;
                do {
                    switch (alternative) {
                    case 1:
                        {
                        {
                        this.state = 819;
                        this.match(CudaParser.String);
                        }
                        }
                        break;
                    default:
                        throw new antlr.NoViableAltException(this);
                    }
                    this.state = 822;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 111, this.context);
                } while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER);
                }
                break;
            case CudaParser.T__9:
            case CudaParser.T__12:
            case CudaParser.Identifier:
            case CudaParser.ScopeOf:
                localContext = new NameReferenceContext(localContext);
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 824;
                this.name();
                }
                break;
            case CudaParser.T__10:
                localContext = new ParenthesizedContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 825;
                this.match(CudaParser.T__10);
                this.state = 826;
                this.commaExpression();
                this.state = 827;
                this.match(CudaParser.T__11);
                }
                break;
            case CudaParser.T__52:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
                localContext = new ConstructionContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 829;
                this.simpleType();
                this.state = 832;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__10:
                    {
                    this.state = 830;
                    this.argumentList();
                    }
                    break;
                case CudaParser.T__58:
                    {
                    this.state = 831;
                    this.bracedList();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                }
                break;
            case CudaParser.T__79:
            case CudaParser.T__80:
            case CudaParser.T__81:
                localContext = new NamedCastContext(localContext);
                this.enterOuterAlt(localContext, 6);
                {
                this.state = 834;
                (localContext as NamedCastContext)._keyword = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 80)) & ~0x1F) === 0 && ((1 << (_la - 80)) & 7) !== 0))) {
                    (localContext as NamedCastContext)._keyword = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 835;
                this.match(CudaParser.Open);
                this.state = 836;
                this.typeId();
                this.state = 837;
                this.match(CudaParser.Close);
                this.state = 838;
                this.match(CudaParser.T__10);
                this.state = 839;
                this.commaExpression();
                this.state = 840;
                this.match(CudaParser.T__11);
                }
                break;
            case CudaParser.T__13:
                localContext = new LambdaContext(localContext);
                this.enterOuterAlt(localContext, 7);
                {
                this.state = 842;
                this.match(CudaParser.T__13);
                this.state = 851;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262210) !== 0) || _la === 79 || _la === 83) {
                    {
                    this.state = 843;
                    this.capture();
                    this.state = 848;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 844;
                        this.match(CudaParser.T__4);
                        this.state = 845;
                        this.capture();
                        }
                        }
                        this.state = 850;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 853;
                this.match(CudaParser.T__14);
                this.state = 857;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 89) {
                    {
                    {
                    this.state = 854;
                    this.match(CudaParser.Modifier);
                    }
                    }
                    this.state = 859;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 867;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 11) {
                    {
                    this.state = 860;
                    this.parameters();
                    this.state = 864;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 89) {
                        {
                        {
                        this.state = 861;
                        this.match(CudaParser.Modifier);
                        }
                        }
                        this.state = 866;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 871;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 3) {
                    {
                    this.state = 869;
                    this.match(CudaParser.T__2);
                    this.state = 870;
                    this.typeId();
                    }
                }

                this.state = 873;
                this.block();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }
    public capture(): CaptureContext {
        let localContext = new CaptureContext(this.context, this.state);
        this.enterRule(localContext, 80, CudaParser.RULE_capture);
        let _la: number;
        try {
            this.state = 885;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 122, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 876;
                localContext._how = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 1 || _la === 6)) {
                    localContext._how = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 878;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 1 || _la === 18) {
                    {
                    this.state = 877;
                    localContext._how = this.tokenStream.LT(1);
                    _la = this.tokenStream.LA(1);
                    if(!(_la === 1 || _la === 18)) {
                        localContext._how = this.errorHandler.recoverInline(this);
                    }
                    else {
                        this.errorHandler.reportMatch(this);
                        this.consume();
                    }
                    }
                }

                this.state = 880;
                localContext._variable = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 79 || _la === 83)) {
                    localContext._variable = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 883;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 6) {
                    {
                    this.state = 881;
                    this.match(CudaParser.T__5);
                    this.state = 882;
                    this.expression(0);
                    }
                }

                }
                break;
            }
        }
        catch (re) {
            if (re instanceof antlr.RecognitionException) {
                this.errorHandler.reportError(this, re);
                this.errorHandler.recover(this, re);
            } else {
                throw re;
            }
        }
        finally {
            this.exitRule();
        }
        return localContext;
    }

    public override sempred(localContext: antlr.ParserRuleContext | null, ruleIndex: number, predIndex: number): boolean {
        switch (ruleIndex) {
        case 38:
            return this.expression_sempred(localContext as ExpressionContext, predIndex);
        }
        return true;
    }
    private expression_sempred(localContext: ExpressionContext | null, predIndex: number): boolean {
        switch (predIndex) {
        case 0:
            return this.precpred(this.context, 12);
        case 1:
            return this.precpred(this.context, 11);
        case 2:
            return this.precpred(this.context, 10);
        case 3:
            return this.precpred(this.context, 9);
        case 4:
            return this.precpred(this.context, 8);
        case 5:
            return this.precpred(this.context, 7);
        case 6:
            return this.precpred(this.context, 6);
        case 7:
            return this.precpred(this.context, 5);
        case 8:
            return this.precpred(this.context, 4);
        case 9:
            return this.precpred(this.context, 3);
        case 10:
            return this.precpred(this.context, 2);
        case 11:
            return this.precpred(this.context, 20);
        case 12:
            return this.precpred(this.context, 19);
        case 13:
            return this.precpred(this.context, 18);
        case 14:
            return this.precpred(this.context, 17);
        case 15:
            return this.precpred(this.context, 1);
        }
        return true;
    }

    public static readonly _serializedATN: number[] = [
        4,1,99,888,2,0,7,0,2,1,7,1,2,2,7,2,2,3,7,3,2,4,7,4,2,5,7,5,2,6,7,
        6,2,7,7,7,2,8,7,8,2,9,7,9,2,10,7,10,2,11,7,11,2,12,7,12,2,13,7,13,
        2,14,7,14,2,15,7,15,2,16,7,16,2,17,7,17,2,18,7,18,2,19,7,19,2,20,
        7,20,2,21,7,21,2,22,7,22,2,23,7,23,2,24,7,24,2,25,7,25,2,26,7,26,
        2,27,7,27,2,28,7,28,2,29,7,29,2,30,7,30,2,31,7,31,2,32,7,32,2,33,
        7,33,2,34,7,34,2,35,7,35,2,36,7,36,2,37,7,37,2,38,7,38,2,39,7,39,
        2,40,7,40,1,0,5,0,84,8,0,10,0,12,0,87,9,0,1,0,5,0,90,8,0,10,0,12,
        0,93,9,0,1,0,5,0,96,8,0,10,0,12,0,99,9,0,1,0,1,0,1,0,5,0,104,8,0,
        10,0,12,0,107,9,0,1,0,1,0,3,0,111,8,0,1,0,1,0,1,0,1,0,5,0,117,8,
        0,10,0,12,0,120,9,0,3,0,122,8,0,1,0,1,0,3,0,126,8,0,1,0,3,0,129,
        8,0,1,0,1,0,1,1,5,1,134,8,1,10,1,12,1,137,9,1,1,1,1,1,1,1,1,2,1,
        2,1,2,1,3,3,3,146,8,3,1,3,1,3,1,3,1,4,1,4,1,4,1,4,1,4,1,4,1,4,3,
        4,158,8,4,1,4,1,4,1,4,5,4,163,8,4,10,4,12,4,166,9,4,1,5,1,5,3,5,
        170,8,5,1,5,3,5,173,8,5,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,
        1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,
        1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,4,6,
        216,8,6,11,6,12,6,217,1,6,5,6,221,8,6,10,6,12,6,224,9,6,3,6,226,
        8,6,1,7,1,7,1,7,1,7,5,7,232,8,7,10,7,12,7,235,9,7,3,7,237,8,7,1,
        7,1,7,1,8,1,8,3,8,243,8,8,1,8,3,8,246,8,8,1,9,1,9,1,9,1,9,1,9,5,
        9,253,8,9,10,9,12,9,256,9,9,3,9,258,8,9,1,9,3,9,261,8,9,1,10,3,10,
        264,8,10,1,10,1,10,3,10,268,8,10,1,10,3,10,271,8,10,1,10,1,10,3,
        10,275,8,10,1,10,3,10,278,8,10,1,11,1,11,1,11,1,11,1,11,1,11,1,11,
        1,11,3,11,288,8,11,1,11,3,11,291,8,11,1,11,1,11,1,11,1,11,1,11,1,
        11,1,11,1,11,1,11,1,11,1,11,1,11,1,11,1,11,4,11,307,8,11,11,11,12,
        11,308,3,11,311,8,11,1,11,1,11,1,11,1,11,4,11,317,8,11,11,11,12,
        11,318,1,11,1,11,1,11,5,11,324,8,11,10,11,12,11,327,9,11,3,11,329,
        8,11,1,11,1,11,3,11,333,8,11,1,12,1,12,1,12,1,12,1,12,3,12,340,8,
        12,1,13,1,13,1,13,1,13,1,13,1,13,1,13,1,13,3,13,350,8,13,1,14,1,
        14,1,14,1,14,1,14,5,14,357,8,14,10,14,12,14,360,9,14,1,14,1,14,1,
        15,1,15,5,15,366,8,15,10,15,12,15,369,9,15,1,15,3,15,372,8,15,1,
        15,1,15,1,15,1,15,5,15,378,8,15,10,15,12,15,381,9,15,3,15,383,8,
        15,1,15,1,15,1,16,5,16,388,8,16,10,16,12,16,391,9,16,1,16,3,16,394,
        8,16,1,16,1,16,1,17,1,17,3,17,400,8,17,1,17,3,17,403,8,17,1,17,1,
        17,4,17,407,8,17,11,17,12,17,408,3,17,411,8,17,1,17,1,17,1,17,3,
        17,416,8,17,5,17,418,8,17,10,17,12,17,421,9,17,1,17,1,17,1,18,1,
        18,1,18,3,18,428,8,18,1,19,1,19,5,19,432,8,19,10,19,12,19,435,9,
        19,1,19,1,19,1,19,1,19,5,19,441,8,19,10,19,12,19,444,9,19,1,19,3,
        19,447,8,19,1,19,1,19,1,19,3,19,452,8,19,1,19,3,19,455,8,19,1,20,
        5,20,458,8,20,10,20,12,20,461,9,20,1,20,1,20,1,20,1,20,1,20,3,20,
        468,8,20,3,20,470,8,20,1,20,5,20,473,8,20,10,20,12,20,476,9,20,1,
        21,5,21,479,8,21,10,21,12,21,482,9,21,1,21,1,21,4,21,486,8,21,11,
        21,12,21,487,1,21,1,21,1,21,3,21,493,8,21,3,21,495,8,21,1,21,5,21,
        498,8,21,10,21,12,21,501,9,21,1,22,1,22,5,22,505,8,22,10,22,12,22,
        508,9,22,1,23,1,23,3,23,512,8,23,1,23,1,23,1,24,4,24,517,8,24,11,
        24,12,24,518,1,24,1,24,1,25,1,25,1,25,1,25,5,25,527,8,25,10,25,12,
        25,530,9,25,3,25,532,8,25,1,25,1,25,1,26,4,26,537,8,26,11,26,12,
        26,538,1,26,1,26,1,26,1,26,3,26,545,8,26,3,26,547,8,26,3,26,549,
        8,26,1,26,1,26,3,26,553,8,26,1,27,3,27,556,8,27,1,27,1,27,1,27,3,
        27,561,8,27,1,28,1,28,1,28,1,28,3,28,567,8,28,1,29,1,29,3,29,571,
        8,29,1,29,3,29,574,8,29,1,30,1,30,1,30,1,30,5,30,580,8,30,10,30,
        12,30,583,9,30,3,30,585,8,30,1,30,1,30,1,31,1,31,1,31,1,31,5,31,
        593,8,31,10,31,12,31,596,9,31,1,31,3,31,599,8,31,3,31,601,8,31,1,
        31,1,31,1,32,1,32,1,32,3,32,608,8,32,1,32,1,32,1,33,1,33,5,33,614,
        8,33,10,33,12,33,617,9,33,1,33,1,33,1,34,1,34,1,34,3,34,624,8,34,
        1,34,1,34,1,34,3,34,629,8,34,1,34,1,34,1,34,1,34,1,34,3,34,636,8,
        34,1,34,1,34,1,34,1,34,3,34,642,8,34,1,34,1,34,1,34,1,34,1,34,1,
        34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,
        34,1,34,1,34,4,34,665,8,34,11,34,12,34,666,1,34,1,34,1,34,1,34,1,
        34,1,34,1,34,1,34,1,34,1,34,3,34,679,8,34,1,34,1,34,3,34,683,8,34,
        1,34,1,34,1,34,1,34,1,34,1,34,3,34,691,8,34,1,34,1,34,1,34,3,34,
        696,8,34,1,34,1,34,1,34,1,34,1,34,3,34,703,8,34,1,34,1,34,1,34,1,
        34,3,34,709,8,34,1,34,3,34,712,8,34,1,35,3,35,715,8,35,1,35,1,35,
        3,35,719,8,35,1,36,1,36,4,36,723,8,36,11,36,12,36,724,1,36,1,36,
        3,36,729,8,36,1,37,1,37,1,37,5,37,734,8,37,10,37,12,37,737,9,37,
        1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,
        1,38,1,38,1,38,1,38,1,38,1,38,3,38,758,8,38,1,38,1,38,1,38,1,38,
        1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,
        1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,
        1,38,1,38,1,38,1,38,1,38,1,38,3,38,796,8,38,1,38,1,38,1,38,1,38,
        1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,5,38,
        814,8,38,10,38,12,38,817,9,38,1,39,1,39,4,39,821,8,39,11,39,12,39,
        822,1,39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,3,39,833,8,39,1,39,1,
        39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,5,39,847,8,
        39,10,39,12,39,850,9,39,3,39,852,8,39,1,39,1,39,5,39,856,8,39,10,
        39,12,39,859,9,39,1,39,1,39,5,39,863,8,39,10,39,12,39,866,9,39,3,
        39,868,8,39,1,39,1,39,3,39,872,8,39,1,39,3,39,875,8,39,1,40,1,40,
        3,40,879,8,40,1,40,1,40,1,40,3,40,884,8,40,3,40,886,8,40,1,40,0,
        1,76,41,0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,
        42,44,46,48,50,52,54,56,58,60,62,64,66,68,70,72,74,76,78,80,0,24,
        2,0,1,2,89,89,2,0,7,8,84,84,1,0,48,49,1,0,54,55,2,0,49,49,56,57,
        2,0,49,49,56,56,2,0,1,2,18,18,1,0,69,71,1,0,73,74,5,0,1,1,16,18,
        23,24,44,45,73,73,1,0,18,20,1,0,16,17,1,0,35,36,2,0,25,26,41,42,
        1,0,39,40,3,0,6,6,27,34,37,38,2,0,3,3,61,61,1,0,44,45,2,0,6,6,27,
        30,5,0,46,46,76,79,84,84,86,86,98,98,1,0,80,82,2,0,1,1,6,6,2,0,1,
        1,18,18,2,0,79,79,83,83,1049,0,85,1,0,0,0,2,135,1,0,0,0,4,141,1,
        0,0,0,6,145,1,0,0,0,8,157,1,0,0,0,10,169,1,0,0,0,12,174,1,0,0,0,
        14,227,1,0,0,0,16,242,1,0,0,0,18,247,1,0,0,0,20,277,1,0,0,0,22,332,
        1,0,0,0,24,339,1,0,0,0,26,349,1,0,0,0,28,351,1,0,0,0,30,363,1,0,
        0,0,32,389,1,0,0,0,34,397,1,0,0,0,36,424,1,0,0,0,38,446,1,0,0,0,
        40,459,1,0,0,0,42,480,1,0,0,0,44,502,1,0,0,0,46,509,1,0,0,0,48,516,
        1,0,0,0,50,522,1,0,0,0,52,536,1,0,0,0,54,555,1,0,0,0,56,566,1,0,
        0,0,58,570,1,0,0,0,60,575,1,0,0,0,62,588,1,0,0,0,64,607,1,0,0,0,
        66,611,1,0,0,0,68,711,1,0,0,0,70,718,1,0,0,0,72,728,1,0,0,0,74,730,
        1,0,0,0,76,757,1,0,0,0,78,874,1,0,0,0,80,885,1,0,0,0,82,84,3,18,
        9,0,83,82,1,0,0,0,84,87,1,0,0,0,85,83,1,0,0,0,85,86,1,0,0,0,86,91,
        1,0,0,0,87,85,1,0,0,0,88,90,3,24,12,0,89,88,1,0,0,0,90,93,1,0,0,
        0,91,89,1,0,0,0,91,92,1,0,0,0,92,97,1,0,0,0,93,91,1,0,0,0,94,96,
        3,44,22,0,95,94,1,0,0,0,96,99,1,0,0,0,97,95,1,0,0,0,97,98,1,0,0,
        0,98,100,1,0,0,0,99,97,1,0,0,0,100,101,3,8,4,0,101,105,3,50,25,0,
        102,104,7,0,0,0,103,102,1,0,0,0,104,107,1,0,0,0,105,103,1,0,0,0,
        105,106,1,0,0,0,106,110,1,0,0,0,107,105,1,0,0,0,108,109,5,3,0,0,
        109,111,3,48,24,0,110,108,1,0,0,0,110,111,1,0,0,0,111,121,1,0,0,
        0,112,113,5,4,0,0,113,118,3,54,27,0,114,115,5,5,0,0,115,117,3,54,
        27,0,116,114,1,0,0,0,117,120,1,0,0,0,118,116,1,0,0,0,118,119,1,0,
        0,0,119,122,1,0,0,0,120,118,1,0,0,0,121,112,1,0,0,0,121,122,1,0,
        0,0,122,125,1,0,0,0,123,124,5,6,0,0,124,126,7,1,0,0,125,123,1,0,
        0,0,125,126,1,0,0,0,126,128,1,0,0,0,127,129,5,9,0,0,128,127,1,0,
        0,0,128,129,1,0,0,0,129,130,1,0,0,0,130,131,5,0,0,1,131,1,1,0,0,
        0,132,134,3,18,9,0,133,132,1,0,0,0,134,137,1,0,0,0,135,133,1,0,0,
        0,135,136,1,0,0,0,136,138,1,0,0,0,137,135,1,0,0,0,138,139,3,22,11,
        0,139,140,5,0,0,1,140,3,1,0,0,0,141,142,3,66,33,0,142,143,5,0,0,
        1,143,5,1,0,0,0,144,146,5,90,0,0,145,144,1,0,0,0,145,146,1,0,0,0,
        146,147,1,0,0,0,147,148,3,8,4,0,148,149,5,0,0,1,149,7,1,0,0,0,150,
        158,5,10,0,0,151,152,5,96,0,0,152,153,5,11,0,0,153,154,3,74,37,0,
        154,155,5,12,0,0,155,156,5,10,0,0,156,158,1,0,0,0,157,150,1,0,0,
        0,157,151,1,0,0,0,157,158,1,0,0,0,158,159,1,0,0,0,159,164,3,10,5,
        0,160,161,5,10,0,0,161,163,3,10,5,0,162,160,1,0,0,0,163,166,1,0,
        0,0,164,162,1,0,0,0,164,165,1,0,0,0,165,9,1,0,0,0,166,164,1,0,0,
        0,167,170,5,83,0,0,168,170,3,12,6,0,169,167,1,0,0,0,169,168,1,0,
        0,0,170,172,1,0,0,0,171,173,3,14,7,0,172,171,1,0,0,0,172,173,1,0,
        0,0,173,11,1,0,0,0,174,225,5,13,0,0,175,176,5,11,0,0,176,226,5,12,
        0,0,177,178,5,14,0,0,178,226,5,15,0,0,179,226,5,16,0,0,180,226,5,
        17,0,0,181,226,5,18,0,0,182,226,5,19,0,0,183,226,5,20,0,0,184,226,
        5,21,0,0,185,226,5,1,0,0,186,226,5,22,0,0,187,226,5,23,0,0,188,226,
        5,24,0,0,189,226,5,6,0,0,190,226,5,25,0,0,191,226,5,26,0,0,192,226,
        5,27,0,0,193,226,5,28,0,0,194,226,5,29,0,0,195,226,5,30,0,0,196,
        226,5,31,0,0,197,226,5,32,0,0,198,226,5,33,0,0,199,226,5,34,0,0,
        200,226,5,35,0,0,201,226,5,36,0,0,202,226,5,37,0,0,203,226,5,38,
        0,0,204,226,5,39,0,0,205,226,5,40,0,0,206,226,5,41,0,0,207,226,5,
        42,0,0,208,226,5,2,0,0,209,226,5,43,0,0,210,226,5,44,0,0,211,226,
        5,45,0,0,212,226,5,3,0,0,213,226,5,5,0,0,214,216,3,24,12,0,215,214,
        1,0,0,0,216,217,1,0,0,0,217,215,1,0,0,0,217,218,1,0,0,0,218,222,
        1,0,0,0,219,221,3,44,22,0,220,219,1,0,0,0,221,224,1,0,0,0,222,220,
        1,0,0,0,222,223,1,0,0,0,223,226,1,0,0,0,224,222,1,0,0,0,225,175,
        1,0,0,0,225,177,1,0,0,0,225,179,1,0,0,0,225,180,1,0,0,0,225,181,
        1,0,0,0,225,182,1,0,0,0,225,183,1,0,0,0,225,184,1,0,0,0,225,185,
        1,0,0,0,225,186,1,0,0,0,225,187,1,0,0,0,225,188,1,0,0,0,225,189,
        1,0,0,0,225,190,1,0,0,0,225,191,1,0,0,0,225,192,1,0,0,0,225,193,
        1,0,0,0,225,194,1,0,0,0,225,195,1,0,0,0,225,196,1,0,0,0,225,197,
        1,0,0,0,225,198,1,0,0,0,225,199,1,0,0,0,225,200,1,0,0,0,225,201,
        1,0,0,0,225,202,1,0,0,0,225,203,1,0,0,0,225,204,1,0,0,0,225,205,
        1,0,0,0,225,206,1,0,0,0,225,207,1,0,0,0,225,208,1,0,0,0,225,209,
        1,0,0,0,225,210,1,0,0,0,225,211,1,0,0,0,225,212,1,0,0,0,225,213,
        1,0,0,0,225,215,1,0,0,0,226,13,1,0,0,0,227,236,5,91,0,0,228,233,
        3,16,8,0,229,230,5,5,0,0,230,232,3,16,8,0,231,229,1,0,0,0,232,235,
        1,0,0,0,233,231,1,0,0,0,233,234,1,0,0,0,234,237,1,0,0,0,235,233,
        1,0,0,0,236,228,1,0,0,0,236,237,1,0,0,0,237,238,1,0,0,0,238,239,
        5,92,0,0,239,15,1,0,0,0,240,243,3,48,24,0,241,243,3,76,38,0,242,
        240,1,0,0,0,242,241,1,0,0,0,243,245,1,0,0,0,244,246,5,46,0,0,245,
        244,1,0,0,0,245,246,1,0,0,0,246,17,1,0,0,0,247,260,5,47,0,0,248,
        257,5,91,0,0,249,254,3,20,10,0,250,251,5,5,0,0,251,253,3,20,10,0,
        252,250,1,0,0,0,253,256,1,0,0,0,254,252,1,0,0,0,254,255,1,0,0,0,
        255,258,1,0,0,0,256,254,1,0,0,0,257,249,1,0,0,0,257,258,1,0,0,0,
        258,259,1,0,0,0,259,261,5,92,0,0,260,248,1,0,0,0,260,261,1,0,0,0,
        261,19,1,0,0,0,262,264,3,18,9,0,263,262,1,0,0,0,263,264,1,0,0,0,
        264,265,1,0,0,0,265,267,7,2,0,0,266,268,5,46,0,0,267,266,1,0,0,0,
        267,268,1,0,0,0,268,270,1,0,0,0,269,271,5,83,0,0,270,269,1,0,0,0,
        270,271,1,0,0,0,271,274,1,0,0,0,272,273,5,6,0,0,273,275,3,48,24,
        0,274,272,1,0,0,0,274,275,1,0,0,0,275,278,1,0,0,0,276,278,3,52,26,
        0,277,263,1,0,0,0,277,276,1,0,0,0,278,21,1,0,0,0,279,280,5,50,0,
        0,280,281,5,83,0,0,281,282,5,6,0,0,282,283,3,48,24,0,283,284,5,9,
        0,0,284,333,1,0,0,0,285,287,5,50,0,0,286,288,5,51,0,0,287,286,1,
        0,0,0,287,288,1,0,0,0,288,290,1,0,0,0,289,291,5,90,0,0,290,289,1,
        0,0,0,290,291,1,0,0,0,291,292,1,0,0,0,292,293,3,8,4,0,293,294,5,
        9,0,0,294,333,1,0,0,0,295,296,5,51,0,0,296,297,5,83,0,0,297,298,
        5,6,0,0,298,299,3,8,4,0,299,300,5,9,0,0,300,333,1,0,0,0,301,302,
        5,52,0,0,302,303,5,11,0,0,303,310,3,76,38,0,304,306,5,5,0,0,305,
        307,5,85,0,0,306,305,1,0,0,0,307,308,1,0,0,0,308,306,1,0,0,0,308,
        309,1,0,0,0,309,311,1,0,0,0,310,304,1,0,0,0,310,311,1,0,0,0,311,
        312,1,0,0,0,312,313,5,12,0,0,313,314,5,9,0,0,314,333,1,0,0,0,315,
        317,3,24,12,0,316,315,1,0,0,0,317,318,1,0,0,0,318,316,1,0,0,0,318,
        319,1,0,0,0,319,328,1,0,0,0,320,325,3,38,19,0,321,322,5,5,0,0,322,
        324,3,38,19,0,323,321,1,0,0,0,324,327,1,0,0,0,325,323,1,0,0,0,325,
        326,1,0,0,0,326,329,1,0,0,0,327,325,1,0,0,0,328,320,1,0,0,0,328,
        329,1,0,0,0,329,330,1,0,0,0,330,331,5,9,0,0,331,333,1,0,0,0,332,
        279,1,0,0,0,332,285,1,0,0,0,332,295,1,0,0,0,332,301,1,0,0,0,332,
        316,1,0,0,0,333,23,1,0,0,0,334,340,5,89,0,0,335,340,3,28,14,0,336,
        340,3,26,13,0,337,340,3,30,15,0,338,340,3,34,17,0,339,334,1,0,0,
        0,339,335,1,0,0,0,339,336,1,0,0,0,339,337,1,0,0,0,339,338,1,0,0,
        0,340,25,1,0,0,0,341,350,5,88,0,0,342,343,5,90,0,0,343,350,3,8,4,
        0,344,345,5,53,0,0,345,346,5,11,0,0,346,347,3,74,37,0,347,348,5,
        12,0,0,348,350,1,0,0,0,349,341,1,0,0,0,349,342,1,0,0,0,349,344,1,
        0,0,0,350,27,1,0,0,0,351,352,7,3,0,0,352,353,5,11,0,0,353,358,3,
        16,8,0,354,355,5,5,0,0,355,357,3,16,8,0,356,354,1,0,0,0,357,360,
        1,0,0,0,358,356,1,0,0,0,358,359,1,0,0,0,359,361,1,0,0,0,360,358,
        1,0,0,0,361,362,5,12,0,0,362,29,1,0,0,0,363,367,7,4,0,0,364,366,
        3,28,14,0,365,364,1,0,0,0,366,369,1,0,0,0,367,365,1,0,0,0,367,368,
        1,0,0,0,368,371,1,0,0,0,369,367,1,0,0,0,370,372,3,8,4,0,371,370,
        1,0,0,0,371,372,1,0,0,0,372,382,1,0,0,0,373,374,5,4,0,0,374,379,
        3,32,16,0,375,376,5,5,0,0,376,378,3,32,16,0,377,375,1,0,0,0,378,
        381,1,0,0,0,379,377,1,0,0,0,379,380,1,0,0,0,380,383,1,0,0,0,381,
        379,1,0,0,0,382,373,1,0,0,0,382,383,1,0,0,0,383,384,1,0,0,0,384,
        385,5,97,0,0,385,31,1,0,0,0,386,388,5,89,0,0,387,386,1,0,0,0,388,
        391,1,0,0,0,389,387,1,0,0,0,389,390,1,0,0,0,390,393,1,0,0,0,391,
        389,1,0,0,0,392,394,5,90,0,0,393,392,1,0,0,0,393,394,1,0,0,0,394,
        395,1,0,0,0,395,396,3,8,4,0,396,33,1,0,0,0,397,399,5,58,0,0,398,
        400,7,5,0,0,399,398,1,0,0,0,399,400,1,0,0,0,400,402,1,0,0,0,401,
        403,5,83,0,0,402,401,1,0,0,0,402,403,1,0,0,0,403,410,1,0,0,0,404,
        406,5,4,0,0,405,407,3,26,13,0,406,405,1,0,0,0,407,408,1,0,0,0,408,
        406,1,0,0,0,408,409,1,0,0,0,409,411,1,0,0,0,410,404,1,0,0,0,410,
        411,1,0,0,0,411,412,1,0,0,0,412,419,5,59,0,0,413,415,3,36,18,0,414,
        416,5,5,0,0,415,414,1,0,0,0,415,416,1,0,0,0,416,418,1,0,0,0,417,
        413,1,0,0,0,418,421,1,0,0,0,419,417,1,0,0,0,419,420,1,0,0,0,420,
        422,1,0,0,0,421,419,1,0,0,0,422,423,5,60,0,0,423,35,1,0,0,0,424,
        427,5,83,0,0,425,426,5,6,0,0,426,428,3,76,38,0,427,425,1,0,0,0,427,
        428,1,0,0,0,428,37,1,0,0,0,429,447,3,40,20,0,430,432,3,44,22,0,431,
        430,1,0,0,0,432,435,1,0,0,0,433,431,1,0,0,0,433,434,1,0,0,0,434,
        436,1,0,0,0,435,433,1,0,0,0,436,437,5,14,0,0,437,442,5,83,0,0,438,
        439,5,5,0,0,439,441,5,83,0,0,440,438,1,0,0,0,441,444,1,0,0,0,442,
        440,1,0,0,0,442,443,1,0,0,0,443,445,1,0,0,0,444,442,1,0,0,0,445,
        447,5,15,0,0,446,429,1,0,0,0,446,433,1,0,0,0,447,454,1,0,0,0,448,
        449,5,4,0,0,449,451,3,76,38,0,450,452,3,62,31,0,451,450,1,0,0,0,
        451,452,1,0,0,0,452,455,1,0,0,0,453,455,3,56,28,0,454,448,1,0,0,
        0,454,453,1,0,0,0,454,455,1,0,0,0,455,39,1,0,0,0,456,458,3,44,22,
        0,457,456,1,0,0,0,458,461,1,0,0,0,459,457,1,0,0,0,459,460,1,0,0,
        0,460,469,1,0,0,0,461,459,1,0,0,0,462,470,3,8,4,0,463,464,5,11,0,
        0,464,465,3,40,20,0,465,467,5,12,0,0,466,468,3,50,25,0,467,466,1,
        0,0,0,467,468,1,0,0,0,468,470,1,0,0,0,469,462,1,0,0,0,469,463,1,
        0,0,0,470,474,1,0,0,0,471,473,3,46,23,0,472,471,1,0,0,0,473,476,
        1,0,0,0,474,472,1,0,0,0,474,475,1,0,0,0,475,41,1,0,0,0,476,474,1,
        0,0,0,477,479,3,44,22,0,478,477,1,0,0,0,479,482,1,0,0,0,480,478,
        1,0,0,0,480,481,1,0,0,0,481,494,1,0,0,0,482,480,1,0,0,0,483,485,
        5,11,0,0,484,486,3,44,22,0,485,484,1,0,0,0,486,487,1,0,0,0,487,485,
        1,0,0,0,487,488,1,0,0,0,488,489,1,0,0,0,489,492,5,12,0,0,490,493,
        3,50,25,0,491,493,3,46,23,0,492,490,1,0,0,0,492,491,1,0,0,0,493,
        495,1,0,0,0,494,483,1,0,0,0,494,495,1,0,0,0,495,499,1,0,0,0,496,
        498,3,46,23,0,497,496,1,0,0,0,498,501,1,0,0,0,499,497,1,0,0,0,499,
        500,1,0,0,0,500,43,1,0,0,0,501,499,1,0,0,0,502,506,7,6,0,0,503,505,
        5,89,0,0,504,503,1,0,0,0,505,508,1,0,0,0,506,504,1,0,0,0,506,507,
        1,0,0,0,507,45,1,0,0,0,508,506,1,0,0,0,509,511,5,14,0,0,510,512,
        3,76,38,0,511,510,1,0,0,0,511,512,1,0,0,0,512,513,1,0,0,0,513,514,
        5,15,0,0,514,47,1,0,0,0,515,517,3,24,12,0,516,515,1,0,0,0,517,518,
        1,0,0,0,518,516,1,0,0,0,518,519,1,0,0,0,519,520,1,0,0,0,520,521,
        3,42,21,0,521,49,1,0,0,0,522,531,5,11,0,0,523,528,3,52,26,0,524,
        525,5,5,0,0,525,527,3,52,26,0,526,524,1,0,0,0,527,530,1,0,0,0,528,
        526,1,0,0,0,528,529,1,0,0,0,529,532,1,0,0,0,530,528,1,0,0,0,531,
        523,1,0,0,0,531,532,1,0,0,0,532,533,1,0,0,0,533,534,5,12,0,0,534,
        51,1,0,0,0,535,537,3,24,12,0,536,535,1,0,0,0,537,538,1,0,0,0,538,
        536,1,0,0,0,538,539,1,0,0,0,539,548,1,0,0,0,540,549,3,40,20,0,541,
        546,3,42,21,0,542,544,5,46,0,0,543,545,5,83,0,0,544,543,1,0,0,0,
        544,545,1,0,0,0,545,547,1,0,0,0,546,542,1,0,0,0,546,547,1,0,0,0,
        547,549,1,0,0,0,548,540,1,0,0,0,548,541,1,0,0,0,549,552,1,0,0,0,
        550,551,5,6,0,0,551,553,3,58,29,0,552,550,1,0,0,0,552,553,1,0,0,
        0,553,53,1,0,0,0,554,556,5,90,0,0,555,554,1,0,0,0,555,556,1,0,0,
        0,556,557,1,0,0,0,557,560,3,8,4,0,558,561,3,60,30,0,559,561,3,62,
        31,0,560,558,1,0,0,0,560,559,1,0,0,0,561,55,1,0,0,0,562,563,5,6,
        0,0,563,567,3,58,29,0,564,567,3,60,30,0,565,567,3,62,31,0,566,562,
        1,0,0,0,566,564,1,0,0,0,566,565,1,0,0,0,567,57,1,0,0,0,568,571,3,
        76,38,0,569,571,3,62,31,0,570,568,1,0,0,0,570,569,1,0,0,0,571,573,
        1,0,0,0,572,574,5,46,0,0,573,572,1,0,0,0,573,574,1,0,0,0,574,59,
        1,0,0,0,575,584,5,11,0,0,576,581,3,58,29,0,577,578,5,5,0,0,578,580,
        3,58,29,0,579,577,1,0,0,0,580,583,1,0,0,0,581,579,1,0,0,0,581,582,
        1,0,0,0,582,585,1,0,0,0,583,581,1,0,0,0,584,576,1,0,0,0,584,585,
        1,0,0,0,585,586,1,0,0,0,586,587,5,12,0,0,587,61,1,0,0,0,588,600,
        5,59,0,0,589,594,3,64,32,0,590,591,5,5,0,0,591,593,3,64,32,0,592,
        590,1,0,0,0,593,596,1,0,0,0,594,592,1,0,0,0,594,595,1,0,0,0,595,
        598,1,0,0,0,596,594,1,0,0,0,597,599,5,5,0,0,598,597,1,0,0,0,598,
        599,1,0,0,0,599,601,1,0,0,0,600,589,1,0,0,0,600,601,1,0,0,0,601,
        602,1,0,0,0,602,603,5,60,0,0,603,63,1,0,0,0,604,605,5,61,0,0,605,
        606,5,83,0,0,606,608,5,6,0,0,607,604,1,0,0,0,607,608,1,0,0,0,608,
        609,1,0,0,0,609,610,3,58,29,0,610,65,1,0,0,0,611,615,5,59,0,0,612,
        614,3,68,34,0,613,612,1,0,0,0,614,617,1,0,0,0,615,613,1,0,0,0,615,
        616,1,0,0,0,616,618,1,0,0,0,617,615,1,0,0,0,618,619,5,60,0,0,619,
        67,1,0,0,0,620,712,3,66,33,0,621,623,5,62,0,0,622,624,5,89,0,0,623,
        622,1,0,0,0,623,624,1,0,0,0,624,628,1,0,0,0,625,629,5,11,0,0,626,
        627,5,93,0,0,627,629,3,70,35,0,628,625,1,0,0,0,628,626,1,0,0,0,629,
        630,1,0,0,0,630,631,3,72,36,0,631,632,5,12,0,0,632,635,3,68,34,0,
        633,634,5,63,0,0,634,636,3,68,34,0,635,633,1,0,0,0,635,636,1,0,0,
        0,636,712,1,0,0,0,637,641,5,64,0,0,638,642,5,11,0,0,639,640,5,93,
        0,0,640,642,3,70,35,0,641,638,1,0,0,0,641,639,1,0,0,0,642,643,1,
        0,0,0,643,644,3,72,36,0,644,645,5,12,0,0,645,646,3,68,34,0,646,712,
        1,0,0,0,647,648,5,65,0,0,648,649,5,11,0,0,649,650,3,72,36,0,650,
        651,5,12,0,0,651,652,3,68,34,0,652,712,1,0,0,0,653,654,5,66,0,0,
        654,655,3,68,34,0,655,656,5,65,0,0,656,657,5,11,0,0,657,658,3,74,
        37,0,658,659,5,12,0,0,659,660,5,9,0,0,660,712,1,0,0,0,661,662,5,
        67,0,0,662,664,5,94,0,0,663,665,3,24,12,0,664,663,1,0,0,0,665,666,
        1,0,0,0,666,664,1,0,0,0,666,667,1,0,0,0,667,668,1,0,0,0,668,669,
        3,38,19,0,669,670,5,4,0,0,670,671,3,58,29,0,671,672,5,12,0,0,672,
        673,3,68,34,0,673,712,1,0,0,0,674,675,5,67,0,0,675,676,5,11,0,0,
        676,678,3,70,35,0,677,679,3,72,36,0,678,677,1,0,0,0,678,679,1,0,
        0,0,679,680,1,0,0,0,680,682,5,9,0,0,681,683,3,74,37,0,682,681,1,
        0,0,0,682,683,1,0,0,0,683,684,1,0,0,0,684,685,5,12,0,0,685,686,3,
        68,34,0,686,712,1,0,0,0,687,690,5,68,0,0,688,691,3,74,37,0,689,691,
        3,62,31,0,690,688,1,0,0,0,690,689,1,0,0,0,690,691,1,0,0,0,691,692,
        1,0,0,0,692,712,5,9,0,0,693,695,7,7,0,0,694,696,5,83,0,0,695,694,
        1,0,0,0,695,696,1,0,0,0,696,697,1,0,0,0,697,712,5,9,0,0,698,699,
        5,72,0,0,699,703,3,76,38,0,700,703,5,7,0,0,701,703,5,83,0,0,702,
        698,1,0,0,0,702,700,1,0,0,0,702,701,1,0,0,0,703,704,1,0,0,0,704,
        712,5,4,0,0,705,706,5,87,0,0,706,709,3,68,34,0,707,709,5,95,0,0,
        708,705,1,0,0,0,708,707,1,0,0,0,709,712,1,0,0,0,710,712,3,70,35,
        0,711,620,1,0,0,0,711,621,1,0,0,0,711,637,1,0,0,0,711,647,1,0,0,
        0,711,653,1,0,0,0,711,661,1,0,0,0,711,674,1,0,0,0,711,687,1,0,0,
        0,711,693,1,0,0,0,711,702,1,0,0,0,711,708,1,0,0,0,711,710,1,0,0,
        0,712,69,1,0,0,0,713,715,3,74,37,0,714,713,1,0,0,0,714,715,1,0,0,
        0,715,716,1,0,0,0,716,719,5,9,0,0,717,719,3,22,11,0,718,714,1,0,
        0,0,718,717,1,0,0,0,719,71,1,0,0,0,720,729,3,74,37,0,721,723,3,24,
        12,0,722,721,1,0,0,0,723,724,1,0,0,0,724,722,1,0,0,0,724,725,1,0,
        0,0,725,726,1,0,0,0,726,727,3,38,19,0,727,729,1,0,0,0,728,720,1,
        0,0,0,728,722,1,0,0,0,729,73,1,0,0,0,730,735,3,76,38,0,731,732,5,
        5,0,0,732,734,3,76,38,0,733,731,1,0,0,0,734,737,1,0,0,0,735,733,
        1,0,0,0,735,736,1,0,0,0,736,75,1,0,0,0,737,735,1,0,0,0,738,739,6,
        38,-1,0,739,758,3,78,39,0,740,741,7,8,0,0,741,742,5,11,0,0,742,743,
        3,48,24,0,743,744,5,12,0,0,744,758,1,0,0,0,745,746,5,11,0,0,746,
        747,3,48,24,0,747,748,5,12,0,0,748,749,3,62,31,0,749,758,1,0,0,0,
        750,751,5,11,0,0,751,752,3,48,24,0,752,753,5,12,0,0,753,754,3,76,
        38,14,754,758,1,0,0,0,755,756,7,9,0,0,756,758,3,76,38,13,757,738,
        1,0,0,0,757,740,1,0,0,0,757,745,1,0,0,0,757,750,1,0,0,0,757,755,
        1,0,0,0,758,815,1,0,0,0,759,760,10,12,0,0,760,761,7,10,0,0,761,814,
        3,76,38,13,762,763,10,11,0,0,763,764,7,11,0,0,764,814,3,76,38,12,
        765,766,10,10,0,0,766,767,7,12,0,0,767,814,3,76,38,11,768,769,10,
        9,0,0,769,770,7,13,0,0,770,814,3,76,38,10,771,772,10,8,0,0,772,773,
        7,14,0,0,773,814,3,76,38,9,774,775,10,7,0,0,775,776,5,1,0,0,776,
        814,3,76,38,8,777,778,10,6,0,0,778,779,5,21,0,0,779,814,3,76,38,
        7,780,781,10,5,0,0,781,782,5,22,0,0,782,814,3,76,38,6,783,784,10,
        4,0,0,784,785,5,2,0,0,785,814,3,76,38,5,786,787,10,3,0,0,787,788,
        5,43,0,0,788,814,3,76,38,4,789,795,10,2,0,0,790,791,5,75,0,0,791,
        792,3,74,37,0,792,793,5,4,0,0,793,796,1,0,0,0,794,796,7,15,0,0,795,
        790,1,0,0,0,795,794,1,0,0,0,796,797,1,0,0,0,797,814,3,76,38,2,798,
        799,10,20,0,0,799,800,5,14,0,0,800,801,3,74,37,0,801,802,5,15,0,
        0,802,814,1,0,0,0,803,804,10,19,0,0,804,814,3,60,30,0,805,806,10,
        18,0,0,806,807,7,16,0,0,807,814,3,8,4,0,808,809,10,17,0,0,809,814,
        7,17,0,0,810,811,10,1,0,0,811,812,7,18,0,0,812,814,3,62,31,0,813,
        759,1,0,0,0,813,762,1,0,0,0,813,765,1,0,0,0,813,768,1,0,0,0,813,
        771,1,0,0,0,813,774,1,0,0,0,813,777,1,0,0,0,813,780,1,0,0,0,813,
        783,1,0,0,0,813,786,1,0,0,0,813,789,1,0,0,0,813,798,1,0,0,0,813,
        803,1,0,0,0,813,805,1,0,0,0,813,808,1,0,0,0,813,810,1,0,0,0,814,
        817,1,0,0,0,815,813,1,0,0,0,815,816,1,0,0,0,816,77,1,0,0,0,817,815,
        1,0,0,0,818,875,7,19,0,0,819,821,5,85,0,0,820,819,1,0,0,0,821,822,
        1,0,0,0,822,820,1,0,0,0,822,823,1,0,0,0,823,875,1,0,0,0,824,875,
        3,8,4,0,825,826,5,11,0,0,826,827,3,74,37,0,827,828,5,12,0,0,828,
        875,1,0,0,0,829,832,3,26,13,0,830,833,3,60,30,0,831,833,3,62,31,
        0,832,830,1,0,0,0,832,831,1,0,0,0,833,875,1,0,0,0,834,835,7,20,0,
        0,835,836,5,91,0,0,836,837,3,48,24,0,837,838,5,92,0,0,838,839,5,
        11,0,0,839,840,3,74,37,0,840,841,5,12,0,0,841,875,1,0,0,0,842,851,
        5,14,0,0,843,848,3,80,40,0,844,845,5,5,0,0,845,847,3,80,40,0,846,
        844,1,0,0,0,847,850,1,0,0,0,848,846,1,0,0,0,848,849,1,0,0,0,849,
        852,1,0,0,0,850,848,1,0,0,0,851,843,1,0,0,0,851,852,1,0,0,0,852,
        853,1,0,0,0,853,857,5,15,0,0,854,856,5,89,0,0,855,854,1,0,0,0,856,
        859,1,0,0,0,857,855,1,0,0,0,857,858,1,0,0,0,858,867,1,0,0,0,859,
        857,1,0,0,0,860,864,3,50,25,0,861,863,5,89,0,0,862,861,1,0,0,0,863,
        866,1,0,0,0,864,862,1,0,0,0,864,865,1,0,0,0,865,868,1,0,0,0,866,
        864,1,0,0,0,867,860,1,0,0,0,867,868,1,0,0,0,868,871,1,0,0,0,869,
        870,5,3,0,0,870,872,3,48,24,0,871,869,1,0,0,0,871,872,1,0,0,0,872,
        873,1,0,0,0,873,875,3,66,33,0,874,818,1,0,0,0,874,820,1,0,0,0,874,
        824,1,0,0,0,874,825,1,0,0,0,874,829,1,0,0,0,874,834,1,0,0,0,874,
        842,1,0,0,0,875,79,1,0,0,0,876,886,7,21,0,0,877,879,7,22,0,0,878,
        877,1,0,0,0,878,879,1,0,0,0,879,880,1,0,0,0,880,883,7,23,0,0,881,
        882,5,6,0,0,882,884,3,76,38,0,883,881,1,0,0,0,883,884,1,0,0,0,884,
        886,1,0,0,0,885,876,1,0,0,0,885,878,1,0,0,0,886,81,1,0,0,0,123,85,
        91,97,105,110,118,121,125,128,135,145,157,164,169,172,217,222,225,
        233,236,242,245,254,257,260,263,267,270,274,277,287,290,308,310,
        318,325,328,332,339,349,358,367,371,379,382,389,393,399,402,408,
        410,415,419,427,433,442,446,451,454,459,467,469,474,480,487,492,
        494,499,506,511,518,528,531,538,544,546,548,552,555,560,566,570,
        573,581,584,594,598,600,607,615,623,628,635,641,666,678,682,690,
        695,702,708,711,714,718,724,728,735,757,795,813,815,822,832,848,
        851,857,864,867,871,874,878,883,885
    ];

    private static __ATN: antlr.ATN;
    public static get _ATN(): antlr.ATN {
        if (!CudaParser.__ATN) {
            CudaParser.__ATN = new antlr.ATNDeserializer().deserialize(CudaParser._serializedATN);
        }

        return CudaParser.__ATN;
    }


    private static readonly vocabulary = new antlr.Vocabulary(CudaParser.literalNames, CudaParser.symbolicNames, []);

    public override get vocabulary(): antlr.Vocabulary {
        return CudaParser.vocabulary;
    }

}

export class FunctionUnitContext extends antlr.ParserRuleContext {
    public _special?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
    public parameters(): ParametersContext {
        return this.getRuleContext(0, ParametersContext)!;
    }
    public EOF(): antlr.TerminalNode {
        return this.getToken(CudaParser.EOF, 0)!;
    }
    public templateHead(): TemplateHeadContext[];
    public templateHead(i: number): TemplateHeadContext | null;
    public templateHead(i?: number): TemplateHeadContext[] | TemplateHeadContext | null {
        if (i === undefined) {
            return this.getRuleContexts(TemplateHeadContext);
        }

        return this.getRuleContext(i, TemplateHeadContext);
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public pointerOperator(): PointerOperatorContext[];
    public pointerOperator(i: number): PointerOperatorContext | null;
    public pointerOperator(i?: number): PointerOperatorContext[] | PointerOperatorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(PointerOperatorContext);
        }

        return this.getRuleContext(i, PointerOperatorContext);
    }
    public typeId(): TypeIdContext | null {
        return this.getRuleContext(0, TypeIdContext);
    }
    public memberInitializer(): MemberInitializerContext[];
    public memberInitializer(i: number): MemberInitializerContext | null;
    public memberInitializer(i?: number): MemberInitializerContext[] | MemberInitializerContext | null {
        if (i === undefined) {
            return this.getRuleContexts(MemberInitializerContext);
        }

        return this.getRuleContext(i, MemberInitializerContext);
    }
    public Modifier(): antlr.TerminalNode[];
    public Modifier(i: number): antlr.TerminalNode | null;
    public Modifier(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.Modifier);
    	} else {
    		return this.getToken(CudaParser.Modifier, i);
    	}
    }
    public Number(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Number, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_functionUnit;
    }
}


export class DeclarationUnitContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public declaration(): DeclarationContext {
        return this.getRuleContext(0, DeclarationContext)!;
    }
    public EOF(): antlr.TerminalNode {
        return this.getToken(CudaParser.EOF, 0)!;
    }
    public templateHead(): TemplateHeadContext[];
    public templateHead(i: number): TemplateHeadContext | null;
    public templateHead(i?: number): TemplateHeadContext[] | TemplateHeadContext | null {
        if (i === undefined) {
            return this.getRuleContexts(TemplateHeadContext);
        }

        return this.getRuleContext(i, TemplateHeadContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_declarationUnit;
    }
}


export class BodyUnitContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public block(): BlockContext {
        return this.getRuleContext(0, BlockContext)!;
    }
    public EOF(): antlr.TerminalNode {
        return this.getToken(CudaParser.EOF, 0)!;
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_bodyUnit;
    }
}


export class NameUnitContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
    public EOF(): antlr.TerminalNode {
        return this.getToken(CudaParser.EOF, 0)!;
    }
    public TypeMark(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.TypeMark, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_nameUnit;
    }
}


export class NameContext extends antlr.ParserRuleContext {
    public _root?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public namePart(): NamePartContext[];
    public namePart(i: number): NamePartContext | null;
    public namePart(i?: number): NamePartContext[] | NamePartContext | null {
        if (i === undefined) {
            return this.getRuleContexts(NamePartContext);
        }

        return this.getRuleContext(i, NamePartContext);
    }
    public ScopeOf(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.ScopeOf, 0);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_name;
    }
}


export class NamePartContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public operatorName(): OperatorNameContext | null {
        return this.getRuleContext(0, OperatorNameContext);
    }
    public templateArguments(): TemplateArgumentsContext | null {
        return this.getRuleContext(0, TemplateArgumentsContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_namePart;
    }
}


export class OperatorNameContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public pointerOperator(): PointerOperatorContext[];
    public pointerOperator(i: number): PointerOperatorContext | null;
    public pointerOperator(i?: number): PointerOperatorContext[] | PointerOperatorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(PointerOperatorContext);
        }

        return this.getRuleContext(i, PointerOperatorContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_operatorName;
    }
}


export class TemplateArgumentsContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Open(): antlr.TerminalNode {
        return this.getToken(CudaParser.Open, 0)!;
    }
    public Close(): antlr.TerminalNode {
        return this.getToken(CudaParser.Close, 0)!;
    }
    public templateArgument(): TemplateArgumentContext[];
    public templateArgument(i: number): TemplateArgumentContext | null;
    public templateArgument(i?: number): TemplateArgumentContext[] | TemplateArgumentContext | null {
        if (i === undefined) {
            return this.getRuleContexts(TemplateArgumentContext);
        }

        return this.getRuleContext(i, TemplateArgumentContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_templateArguments;
    }
}


export class TemplateArgumentContext extends antlr.ParserRuleContext {
    public _pack?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public typeId(): TypeIdContext | null {
        return this.getRuleContext(0, TypeIdContext);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_templateArgument;
    }
}


export class TemplateHeadContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Open(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Open, 0);
    }
    public Close(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Close, 0);
    }
    public templateParameter(): TemplateParameterContext[];
    public templateParameter(i: number): TemplateParameterContext | null;
    public templateParameter(i?: number): TemplateParameterContext[] | TemplateParameterContext | null {
        if (i === undefined) {
            return this.getRuleContexts(TemplateParameterContext);
        }

        return this.getRuleContext(i, TemplateParameterContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_templateHead;
    }
}


export class TemplateParameterContext extends antlr.ParserRuleContext {
    public _pack?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public templateHead(): TemplateHeadContext | null {
        return this.getRuleContext(0, TemplateHeadContext);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public typeId(): TypeIdContext | null {
        return this.getRuleContext(0, TypeIdContext);
    }
    public parameter(): ParameterContext | null {
        return this.getRuleContext(0, ParameterContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_templateParameter;
    }
}


export class DeclarationContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_declaration;
    }
    public override copyFrom(ctx: DeclarationContext): void {
        super.copyFrom(ctx);
    }
}
export class StaticAssertionContext extends DeclarationContext {
    public constructor(ctx: DeclarationContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
    public String(): antlr.TerminalNode[];
    public String(i: number): antlr.TerminalNode | null;
    public String(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.String);
    	} else {
    		return this.getToken(CudaParser.String, i);
    	}
    }
}
export class AliasDeclarationContext extends DeclarationContext {
    public constructor(ctx: DeclarationContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Identifier(): antlr.TerminalNode {
        return this.getToken(CudaParser.Identifier, 0)!;
    }
    public typeId(): TypeIdContext {
        return this.getRuleContext(0, TypeIdContext)!;
    }
}
export class UsingDeclarationContext extends DeclarationContext {
    public _directive?: Token | null;
    public constructor(ctx: DeclarationContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
    public TypeMark(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.TypeMark, 0);
    }
}
export class NamespaceAliasContext extends DeclarationContext {
    public constructor(ctx: DeclarationContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Identifier(): antlr.TerminalNode {
        return this.getToken(CudaParser.Identifier, 0)!;
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
}
export class SimpleDeclarationContext extends DeclarationContext {
    public constructor(ctx: DeclarationContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public initDeclarator(): InitDeclaratorContext[];
    public initDeclarator(i: number): InitDeclaratorContext | null;
    public initDeclarator(i?: number): InitDeclaratorContext[] | InitDeclaratorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(InitDeclaratorContext);
        }

        return this.getRuleContext(i, InitDeclaratorContext);
    }
}


export class SpecifierContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Modifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Modifier, 0);
    }
    public attribute(): AttributeContext | null {
        return this.getRuleContext(0, AttributeContext);
    }
    public simpleType(): SimpleTypeContext | null {
        return this.getRuleContext(0, SimpleTypeContext);
    }
    public classSpecifier(): ClassSpecifierContext | null {
        return this.getRuleContext(0, ClassSpecifierContext);
    }
    public enumSpecifier(): EnumSpecifierContext | null {
        return this.getRuleContext(0, EnumSpecifierContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_specifier;
    }
}


export class SimpleTypeContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public BuiltinType(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.BuiltinType, 0);
    }
    public TypeMark(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.TypeMark, 0);
    }
    public name(): NameContext | null {
        return this.getRuleContext(0, NameContext);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_simpleType;
    }
}


export class AttributeContext extends antlr.ParserRuleContext {
    public _keyword?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public templateArgument(): TemplateArgumentContext[];
    public templateArgument(i: number): TemplateArgumentContext | null;
    public templateArgument(i?: number): TemplateArgumentContext[] | TemplateArgumentContext | null {
        if (i === undefined) {
            return this.getRuleContexts(TemplateArgumentContext);
        }

        return this.getRuleContext(i, TemplateArgumentContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_attribute;
    }
}


export class ClassSpecifierContext extends antlr.ParserRuleContext {
    public _key?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public ClassBody(): antlr.TerminalNode {
        return this.getToken(CudaParser.ClassBody, 0)!;
    }
    public attribute(): AttributeContext[];
    public attribute(i: number): AttributeContext | null;
    public attribute(i?: number): AttributeContext[] | AttributeContext | null {
        if (i === undefined) {
            return this.getRuleContexts(AttributeContext);
        }

        return this.getRuleContext(i, AttributeContext);
    }
    public name(): NameContext | null {
        return this.getRuleContext(0, NameContext);
    }
    public baseClass(): BaseClassContext[];
    public baseClass(i: number): BaseClassContext | null;
    public baseClass(i?: number): BaseClassContext[] | BaseClassContext | null {
        if (i === undefined) {
            return this.getRuleContexts(BaseClassContext);
        }

        return this.getRuleContext(i, BaseClassContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_classSpecifier;
    }
}


export class BaseClassContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
    public Modifier(): antlr.TerminalNode[];
    public Modifier(i: number): antlr.TerminalNode | null;
    public Modifier(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.Modifier);
    	} else {
    		return this.getToken(CudaParser.Modifier, i);
    	}
    }
    public TypeMark(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.TypeMark, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_baseClass;
    }
}


export class EnumSpecifierContext extends antlr.ParserRuleContext {
    public _scoped?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public enumerator(): EnumeratorContext[];
    public enumerator(i: number): EnumeratorContext | null;
    public enumerator(i?: number): EnumeratorContext[] | EnumeratorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(EnumeratorContext);
        }

        return this.getRuleContext(i, EnumeratorContext);
    }
    public simpleType(): SimpleTypeContext[];
    public simpleType(i: number): SimpleTypeContext | null;
    public simpleType(i?: number): SimpleTypeContext[] | SimpleTypeContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SimpleTypeContext);
        }

        return this.getRuleContext(i, SimpleTypeContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_enumSpecifier;
    }
}


export class EnumeratorContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Identifier(): antlr.TerminalNode {
        return this.getToken(CudaParser.Identifier, 0)!;
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_enumerator;
    }
}


export class InitDeclaratorContext extends antlr.ParserRuleContext {
    public _width?: ExpressionContext;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public declarator(): DeclaratorContext | null {
        return this.getRuleContext(0, DeclaratorContext);
    }
    public Identifier(): antlr.TerminalNode[];
    public Identifier(i: number): antlr.TerminalNode | null;
    public Identifier(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.Identifier);
    	} else {
    		return this.getToken(CudaParser.Identifier, i);
    	}
    }
    public initializer(): InitializerContext | null {
        return this.getRuleContext(0, InitializerContext);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public pointerOperator(): PointerOperatorContext[];
    public pointerOperator(i: number): PointerOperatorContext | null;
    public pointerOperator(i?: number): PointerOperatorContext[] | PointerOperatorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(PointerOperatorContext);
        }

        return this.getRuleContext(i, PointerOperatorContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_initDeclarator;
    }
}


export class DeclaratorContext extends antlr.ParserRuleContext {
    public _nested?: DeclaratorContext;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public name(): NameContext | null {
        return this.getRuleContext(0, NameContext);
    }
    public pointerOperator(): PointerOperatorContext[];
    public pointerOperator(i: number): PointerOperatorContext | null;
    public pointerOperator(i?: number): PointerOperatorContext[] | PointerOperatorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(PointerOperatorContext);
        }

        return this.getRuleContext(i, PointerOperatorContext);
    }
    public declarator(): DeclaratorContext | null {
        return this.getRuleContext(0, DeclaratorContext);
    }
    public arrayBound(): ArrayBoundContext[];
    public arrayBound(i: number): ArrayBoundContext | null;
    public arrayBound(i?: number): ArrayBoundContext[] | ArrayBoundContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ArrayBoundContext);
        }

        return this.getRuleContext(i, ArrayBoundContext);
    }
    public parameters(): ParametersContext | null {
        return this.getRuleContext(0, ParametersContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_declarator;
    }
}


export class AbstractDeclaratorContext extends antlr.ParserRuleContext {
    public _pointerOperator?: PointerOperatorContext;
    public _inner: PointerOperatorContext[] = [];
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public pointerOperator(): PointerOperatorContext[];
    public pointerOperator(i: number): PointerOperatorContext | null;
    public pointerOperator(i?: number): PointerOperatorContext[] | PointerOperatorContext | null {
        if (i === undefined) {
            return this.getRuleContexts(PointerOperatorContext);
        }

        return this.getRuleContext(i, PointerOperatorContext);
    }
    public arrayBound(): ArrayBoundContext[];
    public arrayBound(i: number): ArrayBoundContext | null;
    public arrayBound(i?: number): ArrayBoundContext[] | ArrayBoundContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ArrayBoundContext);
        }

        return this.getRuleContext(i, ArrayBoundContext);
    }
    public parameters(): ParametersContext | null {
        return this.getRuleContext(0, ParametersContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_abstractDeclarator;
    }
}


export class PointerOperatorContext extends antlr.ParserRuleContext {
    public _operator?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Modifier(): antlr.TerminalNode[];
    public Modifier(i: number): antlr.TerminalNode | null;
    public Modifier(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.Modifier);
    	} else {
    		return this.getToken(CudaParser.Modifier, i);
    	}
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_pointerOperator;
    }
}


export class ArrayBoundContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_arrayBound;
    }
}


export class TypeIdContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public abstractDeclarator(): AbstractDeclaratorContext {
        return this.getRuleContext(0, AbstractDeclaratorContext)!;
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_typeId;
    }
}


export class ParametersContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public parameter(): ParameterContext[];
    public parameter(i: number): ParameterContext | null;
    public parameter(i?: number): ParameterContext[] | ParameterContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ParameterContext);
        }

        return this.getRuleContext(i, ParameterContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_parameters;
    }
}


export class ParameterContext extends antlr.ParserRuleContext {
    public _pack?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public declarator(): DeclaratorContext | null {
        return this.getRuleContext(0, DeclaratorContext);
    }
    public abstractDeclarator(): AbstractDeclaratorContext | null {
        return this.getRuleContext(0, AbstractDeclaratorContext);
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public clause(): ClauseContext | null {
        return this.getRuleContext(0, ClauseContext);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_parameter;
    }
}


export class MemberInitializerContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
    public argumentList(): ArgumentListContext | null {
        return this.getRuleContext(0, ArgumentListContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
    public TypeMark(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.TypeMark, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_memberInitializer;
    }
}


export class InitializerContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public clause(): ClauseContext | null {
        return this.getRuleContext(0, ClauseContext);
    }
    public argumentList(): ArgumentListContext | null {
        return this.getRuleContext(0, ArgumentListContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_initializer;
    }
}


export class ClauseContext extends antlr.ParserRuleContext {
    public _pack?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_clause;
    }
}


export class ArgumentListContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public clause(): ClauseContext[];
    public clause(i: number): ClauseContext | null;
    public clause(i?: number): ClauseContext[] | ClauseContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ClauseContext);
        }

        return this.getRuleContext(i, ClauseContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_argumentList;
    }
}


export class BracedListContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public listItem(): ListItemContext[];
    public listItem(i: number): ListItemContext | null;
    public listItem(i?: number): ListItemContext[] | ListItemContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ListItemContext);
        }

        return this.getRuleContext(i, ListItemContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_bracedList;
    }
}


export class ListItemContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public clause(): ClauseContext {
        return this.getRuleContext(0, ClauseContext)!;
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_listItem;
    }
}


export class BlockContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public statement(): StatementContext[];
    public statement(i: number): StatementContext | null;
    public statement(i?: number): StatementContext[] | StatementContext | null {
        if (i === undefined) {
            return this.getRuleContexts(StatementContext);
        }

        return this.getRuleContext(i, StatementContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_block;
    }
}


export class StatementContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_statement;
    }
    public override copyFrom(ctx: StatementContext): void {
        super.copyFrom(ctx);
    }
}
export class WhileStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public condition(): ConditionContext {
        return this.getRuleContext(0, ConditionContext)!;
    }
    public statement(): StatementContext {
        return this.getRuleContext(0, StatementContext)!;
    }
}
export class BlockStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public block(): BlockContext {
        return this.getRuleContext(0, BlockContext)!;
    }
}
export class DoStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public statement(): StatementContext {
        return this.getRuleContext(0, StatementContext)!;
    }
    public commaExpression(): CommaExpressionContext {
        return this.getRuleContext(0, CommaExpressionContext)!;
    }
}
export class PlainStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public simpleStatement(): SimpleStatementContext {
        return this.getRuleContext(0, SimpleStatementContext)!;
    }
}
export class RangeStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public RangeHead(): antlr.TerminalNode {
        return this.getToken(CudaParser.RangeHead, 0)!;
    }
    public initDeclarator(): InitDeclaratorContext {
        return this.getRuleContext(0, InitDeclaratorContext)!;
    }
    public clause(): ClauseContext {
        return this.getRuleContext(0, ClauseContext)!;
    }
    public statement(): StatementContext {
        return this.getRuleContext(0, StatementContext)!;
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
}
export class ForStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public simpleStatement(): SimpleStatementContext {
        return this.getRuleContext(0, SimpleStatementContext)!;
    }
    public statement(): StatementContext {
        return this.getRuleContext(0, StatementContext)!;
    }
    public condition(): ConditionContext | null {
        return this.getRuleContext(0, ConditionContext);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
}
export class IfStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public condition(): ConditionContext {
        return this.getRuleContext(0, ConditionContext)!;
    }
    public statement(): StatementContext[];
    public statement(i: number): StatementContext | null;
    public statement(i?: number): StatementContext[] | StatementContext | null {
        if (i === undefined) {
            return this.getRuleContexts(StatementContext);
        }

        return this.getRuleContext(i, StatementContext);
    }
    public InitHead(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.InitHead, 0);
    }
    public simpleStatement(): SimpleStatementContext | null {
        return this.getRuleContext(0, SimpleStatementContext);
    }
    public Modifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Modifier, 0);
    }
}
export class ReturnStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
}
export class LabelStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
}
export class SwitchStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public condition(): ConditionContext {
        return this.getRuleContext(0, ConditionContext)!;
    }
    public statement(): StatementContext {
        return this.getRuleContext(0, StatementContext)!;
    }
    public InitHead(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.InitHead, 0);
    }
    public simpleStatement(): SimpleStatementContext | null {
        return this.getRuleContext(0, SimpleStatementContext);
    }
}
export class JumpStatementContext extends StatementContext {
    public _keyword?: Token | null;
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
}
export class PragmaStatementContext extends StatementContext {
    public constructor(ctx: StatementContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Pragma(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Pragma, 0);
    }
    public statement(): StatementContext | null {
        return this.getRuleContext(0, StatementContext);
    }
    public LastPragma(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.LastPragma, 0);
    }
}


export class SimpleStatementContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
    public declaration(): DeclarationContext | null {
        return this.getRuleContext(0, DeclarationContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_simpleStatement;
    }
}


export class ConditionContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
    public initDeclarator(): InitDeclaratorContext | null {
        return this.getRuleContext(0, InitDeclaratorContext);
    }
    public specifier(): SpecifierContext[];
    public specifier(i: number): SpecifierContext | null;
    public specifier(i?: number): SpecifierContext[] | SpecifierContext | null {
        if (i === undefined) {
            return this.getRuleContexts(SpecifierContext);
        }

        return this.getRuleContext(i, SpecifierContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_condition;
    }
}


export class CommaExpressionContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public expression(): ExpressionContext[];
    public expression(i: number): ExpressionContext | null;
    public expression(i?: number): ExpressionContext[] | ExpressionContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ExpressionContext);
        }

        return this.getRuleContext(i, ExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_commaExpression;
    }
}


export class ExpressionContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_expression;
    }
    public override copyFrom(ctx: ExpressionContext): void {
        super.copyFrom(ctx);
    }
}
export class PrimaryExpressionContext extends ExpressionContext {
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public primary(): PrimaryContext {
        return this.getRuleContext(0, PrimaryContext)!;
    }
}
export class BinaryExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext[];
    public expression(i: number): ExpressionContext | null;
    public expression(i?: number): ExpressionContext[] | ExpressionContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ExpressionContext);
        }

        return this.getRuleContext(i, ExpressionContext);
    }
}
export class CastExpressionContext extends ExpressionContext {
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public typeId(): TypeIdContext {
        return this.getRuleContext(0, TypeIdContext)!;
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
}
export class ListAssignmentContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
    public bracedList(): BracedListContext {
        return this.getRuleContext(0, BracedListContext)!;
    }
}
export class CompoundLiteralContext extends ExpressionContext {
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public typeId(): TypeIdContext {
        return this.getRuleContext(0, TypeIdContext)!;
    }
    public bracedList(): BracedListContext {
        return this.getRuleContext(0, BracedListContext)!;
    }
}
export class PrefixExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
}
export class CallExpressionContext extends ExpressionContext {
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
    public argumentList(): ArgumentListContext {
        return this.getRuleContext(0, ArgumentListContext)!;
    }
}
export class SizeExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public typeId(): TypeIdContext {
        return this.getRuleContext(0, TypeIdContext)!;
    }
}
export class AssignmentExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext[];
    public expression(i: number): ExpressionContext | null;
    public expression(i?: number): ExpressionContext[] | ExpressionContext | null {
        if (i === undefined) {
            return this.getRuleContexts(ExpressionContext);
        }

        return this.getRuleContext(i, ExpressionContext);
    }
    public commaExpression(): CommaExpressionContext | null {
        return this.getRuleContext(0, CommaExpressionContext);
    }
}
export class IndexExpressionContext extends ExpressionContext {
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
    public commaExpression(): CommaExpressionContext {
        return this.getRuleContext(0, CommaExpressionContext)!;
    }
}
export class MemberExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
}
export class PostfixExpressionContext extends ExpressionContext {
    public _operator?: Token | null;
    public constructor(ctx: ExpressionContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public expression(): ExpressionContext {
        return this.getRuleContext(0, ExpressionContext)!;
    }
}


export class PrimaryContext extends antlr.ParserRuleContext {
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_primary;
    }
    public override copyFrom(ctx: PrimaryContext): void {
        super.copyFrom(ctx);
    }
}
export class LambdaContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public block(): BlockContext {
        return this.getRuleContext(0, BlockContext)!;
    }
    public capture(): CaptureContext[];
    public capture(i: number): CaptureContext | null;
    public capture(i?: number): CaptureContext[] | CaptureContext | null {
        if (i === undefined) {
            return this.getRuleContexts(CaptureContext);
        }

        return this.getRuleContext(i, CaptureContext);
    }
    public Modifier(): antlr.TerminalNode[];
    public Modifier(i: number): antlr.TerminalNode | null;
    public Modifier(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.Modifier);
    	} else {
    		return this.getToken(CudaParser.Modifier, i);
    	}
    }
    public parameters(): ParametersContext | null {
        return this.getRuleContext(0, ParametersContext);
    }
    public typeId(): TypeIdContext | null {
        return this.getRuleContext(0, TypeIdContext);
    }
}
export class NameReferenceContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public name(): NameContext {
        return this.getRuleContext(0, NameContext)!;
    }
}
export class NamedCastContext extends PrimaryContext {
    public _keyword?: Token | null;
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Open(): antlr.TerminalNode {
        return this.getToken(CudaParser.Open, 0)!;
    }
    public typeId(): TypeIdContext {
        return this.getRuleContext(0, TypeIdContext)!;
    }
    public Close(): antlr.TerminalNode {
        return this.getToken(CudaParser.Close, 0)!;
    }
    public commaExpression(): CommaExpressionContext {
        return this.getRuleContext(0, CommaExpressionContext)!;
    }
}
export class StringLiteralContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public String(): antlr.TerminalNode[];
    public String(i: number): antlr.TerminalNode | null;
    public String(i?: number): antlr.TerminalNode | null | antlr.TerminalNode[] {
    	if (i === undefined) {
    		return this.getTokens(CudaParser.String);
    	} else {
    		return this.getToken(CudaParser.String, i);
    	}
    }
}
export class ParenthesizedContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public commaExpression(): CommaExpressionContext {
        return this.getRuleContext(0, CommaExpressionContext)!;
    }
}
export class ConstructionContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public simpleType(): SimpleTypeContext {
        return this.getRuleContext(0, SimpleTypeContext)!;
    }
    public argumentList(): ArgumentListContext | null {
        return this.getRuleContext(0, ArgumentListContext);
    }
    public bracedList(): BracedListContext | null {
        return this.getRuleContext(0, BracedListContext);
    }
}
export class AtomContext extends PrimaryContext {
    public constructor(ctx: PrimaryContext) {
        super(ctx.parent, ctx.invokingState);
        super.copyFrom(ctx);
    }
    public Number(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Number, 0);
    }
    public Character(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Character, 0);
    }
    public Unsupported(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Unsupported, 0);
    }
}


export class CaptureContext extends antlr.ParserRuleContext {
    public _how?: Token | null;
    public _variable?: Token | null;
    public constructor(parent: antlr.ParserRuleContext | null, invokingState: number) {
        super(parent, invokingState);
    }
    public Identifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Identifier, 0);
    }
    public expression(): ExpressionContext | null {
        return this.getRuleContext(0, ExpressionContext);
    }
    public override get ruleIndex(): number {
        return CudaParser.RULE_capture;
    }
}
