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
    public static readonly Identifier = 82;
    public static readonly Number = 83;
    public static readonly String = 84;
    public static readonly Character = 85;
    public static readonly Pragma = 86;
    public static readonly BuiltinType = 87;
    public static readonly Modifier = 88;
    public static readonly TypeMark = 89;
    public static readonly Open = 90;
    public static readonly Close = 91;
    public static readonly ClassBody = 92;
    public static readonly Unsupported = 93;
    public static readonly Stray = 94;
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
        "';'", "'::'", "'operator'", "'('", "')'", "'['", "']'", "'+'", 
        "'-'", "'*'", "'/'", "'%'", "'^'", "'|'", "'~'", "'!'", "'<'", "'>'", 
        "'+='", "'-='", "'*='", "'/='", "'%='", "'^='", "'&='", "'|='", 
        "'<<'", "'>>'", "'<<='", "'>>='", "'=='", "'!='", "'<='", "'>='", 
        "'||'", "'++'", "'--'", "'template'", "'typename'", "'class'", "'using'", 
        "'namespace'", "'static_assert'", "'decltype'", "'__launch_bounds__'", 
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
        null, null, null, null, null, "Identifier", "Number", "String", 
        "Character", "Pragma", "BuiltinType", "Modifier", "TypeMark", "Open", 
        "Close", "ClassBody", "Unsupported", "Stray"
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
        this.interpreter = new antlr.ParserATNSimulator(this, CudaParser._ATN, CudaParser.decisionsToDFA, new antlr.PredictionContextCache());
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
            while (_la === 46) {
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
            while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0)) {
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
            while (_la === 1 || _la === 2 || _la === 88) {
                {
                {
                this.state = 102;
                _la = this.tokenStream.LA(1);
                if(!(_la === 1 || _la === 2 || _la === 88)) {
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
                if(!(_la === 7 || _la === 8 || _la === 83)) {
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
            while (_la === 46) {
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
            if (_la === 89) {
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
        let _la: number;
        try {
            let alternative: number;
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 151;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 10) {
                {
                this.state = 150;
                localContext._root = this.match(CudaParser.T__9);
                }
            }

            this.state = 153;
            this.namePart();
            this.state = 158;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 12, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    {
                    {
                    this.state = 154;
                    this.match(CudaParser.T__9);
                    this.state = 155;
                    this.namePart();
                    }
                    }
                }
                this.state = 160;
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
            this.state = 163;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.Identifier:
                {
                this.state = 161;
                this.match(CudaParser.Identifier);
                }
                break;
            case CudaParser.T__10:
                {
                this.state = 162;
                this.operatorName();
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            this.state = 166;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 14, this.context) ) {
            case 1:
                {
                this.state = 165;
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
            this.state = 168;
            this.match(CudaParser.T__10);
            this.state = 218;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__11:
                {
                this.state = 169;
                this.match(CudaParser.T__11);
                this.state = 170;
                this.match(CudaParser.T__12);
                }
                break;
            case CudaParser.T__13:
                {
                this.state = 171;
                this.match(CudaParser.T__13);
                this.state = 172;
                this.match(CudaParser.T__14);
                }
                break;
            case CudaParser.T__15:
                {
                this.state = 173;
                this.match(CudaParser.T__15);
                }
                break;
            case CudaParser.T__16:
                {
                this.state = 174;
                this.match(CudaParser.T__16);
                }
                break;
            case CudaParser.T__17:
                {
                this.state = 175;
                this.match(CudaParser.T__17);
                }
                break;
            case CudaParser.T__18:
                {
                this.state = 176;
                this.match(CudaParser.T__18);
                }
                break;
            case CudaParser.T__19:
                {
                this.state = 177;
                this.match(CudaParser.T__19);
                }
                break;
            case CudaParser.T__20:
                {
                this.state = 178;
                this.match(CudaParser.T__20);
                }
                break;
            case CudaParser.T__0:
                {
                this.state = 179;
                this.match(CudaParser.T__0);
                }
                break;
            case CudaParser.T__21:
                {
                this.state = 180;
                this.match(CudaParser.T__21);
                }
                break;
            case CudaParser.T__22:
                {
                this.state = 181;
                this.match(CudaParser.T__22);
                }
                break;
            case CudaParser.T__23:
                {
                this.state = 182;
                this.match(CudaParser.T__23);
                }
                break;
            case CudaParser.T__5:
                {
                this.state = 183;
                this.match(CudaParser.T__5);
                }
                break;
            case CudaParser.T__24:
                {
                this.state = 184;
                this.match(CudaParser.T__24);
                }
                break;
            case CudaParser.T__25:
                {
                this.state = 185;
                this.match(CudaParser.T__25);
                }
                break;
            case CudaParser.T__26:
                {
                this.state = 186;
                this.match(CudaParser.T__26);
                }
                break;
            case CudaParser.T__27:
                {
                this.state = 187;
                this.match(CudaParser.T__27);
                }
                break;
            case CudaParser.T__28:
                {
                this.state = 188;
                this.match(CudaParser.T__28);
                }
                break;
            case CudaParser.T__29:
                {
                this.state = 189;
                this.match(CudaParser.T__29);
                }
                break;
            case CudaParser.T__30:
                {
                this.state = 190;
                this.match(CudaParser.T__30);
                }
                break;
            case CudaParser.T__31:
                {
                this.state = 191;
                this.match(CudaParser.T__31);
                }
                break;
            case CudaParser.T__32:
                {
                this.state = 192;
                this.match(CudaParser.T__32);
                }
                break;
            case CudaParser.T__33:
                {
                this.state = 193;
                this.match(CudaParser.T__33);
                }
                break;
            case CudaParser.T__34:
                {
                this.state = 194;
                this.match(CudaParser.T__34);
                }
                break;
            case CudaParser.T__35:
                {
                this.state = 195;
                this.match(CudaParser.T__35);
                }
                break;
            case CudaParser.T__36:
                {
                this.state = 196;
                this.match(CudaParser.T__36);
                }
                break;
            case CudaParser.T__37:
                {
                this.state = 197;
                this.match(CudaParser.T__37);
                }
                break;
            case CudaParser.T__38:
                {
                this.state = 198;
                this.match(CudaParser.T__38);
                }
                break;
            case CudaParser.T__39:
                {
                this.state = 199;
                this.match(CudaParser.T__39);
                }
                break;
            case CudaParser.T__40:
                {
                this.state = 200;
                this.match(CudaParser.T__40);
                }
                break;
            case CudaParser.T__41:
                {
                this.state = 201;
                this.match(CudaParser.T__41);
                }
                break;
            case CudaParser.T__1:
                {
                this.state = 202;
                this.match(CudaParser.T__1);
                }
                break;
            case CudaParser.T__42:
                {
                this.state = 203;
                this.match(CudaParser.T__42);
                }
                break;
            case CudaParser.T__43:
                {
                this.state = 204;
                this.match(CudaParser.T__43);
                }
                break;
            case CudaParser.T__44:
                {
                this.state = 205;
                this.match(CudaParser.T__44);
                }
                break;
            case CudaParser.T__2:
                {
                this.state = 206;
                this.match(CudaParser.T__2);
                }
                break;
            case CudaParser.T__47:
            case CudaParser.T__51:
            case CudaParser.T__52:
            case CudaParser.T__53:
            case CudaParser.T__54:
            case CudaParser.T__55:
            case CudaParser.T__56:
            case CudaParser.BuiltinType:
            case CudaParser.Modifier:
            case CudaParser.TypeMark:
                {
                this.state = 208;
                this.errorHandler.sync(this);
                alternative = 1;
                do {
                    switch (alternative) {
                    case 1:
                        {
                        {
                        this.state = 207;
                        this.specifier();
                        }
                        }
                        break;
                    default:
                        throw new antlr.NoViableAltException(this);
                    }
                    this.state = 210;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 15, this.context);
                } while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER);
                this.state = 215;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 16, this.context);
                while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                    if (alternative === 1) {
                        {
                        {
                        this.state = 212;
                        this.pointerOperator();
                        }
                        }
                    }
                    this.state = 217;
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
            this.state = 220;
            this.match(CudaParser.Open);
            this.state = 229;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952806163) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 146431) !== 0)) {
                {
                this.state = 221;
                this.templateArgument();
                this.state = 226;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 222;
                    this.match(CudaParser.T__4);
                    this.state = 223;
                    this.templateArgument();
                    }
                    }
                    this.state = 228;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 231;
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
        try {
            this.state = 235;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 20, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 233;
                this.typeId();
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 234;
                this.expression(0);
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
    public templateHead(): TemplateHeadContext {
        let localContext = new TemplateHeadContext(this.context, this.state);
        this.enterRule(localContext, 18, CudaParser.RULE_templateHead);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 237;
            this.match(CudaParser.T__45);
            this.state = 250;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 90) {
                {
                this.state = 238;
                this.match(CudaParser.Open);
                this.state = 247;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (((((_la - 46)) & ~0x1F) === 0 && ((1 << (_la - 46)) & 4039) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0)) {
                    {
                    this.state = 239;
                    this.templateParameter();
                    this.state = 244;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 240;
                        this.match(CudaParser.T__4);
                        this.state = 241;
                        this.templateParameter();
                        }
                        }
                        this.state = 246;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 249;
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
            this.state = 264;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 27, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 253;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 46) {
                    {
                    this.state = 252;
                    this.templateHead();
                    }
                }

                this.state = 255;
                _la = this.tokenStream.LA(1);
                if(!(_la === 47 || _la === 48)) {
                this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 257;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 82) {
                    {
                    this.state = 256;
                    this.match(CudaParser.Identifier);
                    }
                }

                this.state = 261;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 6) {
                    {
                    this.state = 259;
                    this.match(CudaParser.T__5);
                    this.state = 260;
                    this.typeId();
                    }
                }

                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 263;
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
            this.state = 319;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 35, this.context) ) {
            case 1:
                localContext = new AliasDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 266;
                this.match(CudaParser.T__48);
                this.state = 267;
                this.match(CudaParser.Identifier);
                this.state = 268;
                this.match(CudaParser.T__5);
                this.state = 269;
                this.typeId();
                this.state = 270;
                this.match(CudaParser.T__8);
                }
                break;
            case 2:
                localContext = new UsingDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 272;
                this.match(CudaParser.T__48);
                this.state = 274;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 50) {
                    {
                    this.state = 273;
                    (localContext as UsingDeclarationContext)._directive = this.match(CudaParser.T__49);
                    }
                }

                this.state = 277;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 89) {
                    {
                    this.state = 276;
                    this.match(CudaParser.TypeMark);
                    }
                }

                this.state = 279;
                this.name();
                this.state = 280;
                this.match(CudaParser.T__8);
                }
                break;
            case 3:
                localContext = new NamespaceAliasContext(localContext);
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 282;
                this.match(CudaParser.T__49);
                this.state = 283;
                this.match(CudaParser.Identifier);
                this.state = 284;
                this.match(CudaParser.T__5);
                this.state = 285;
                this.name();
                this.state = 286;
                this.match(CudaParser.T__8);
                }
                break;
            case 4:
                localContext = new StaticAssertionContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 288;
                this.match(CudaParser.T__50);
                this.state = 289;
                this.match(CudaParser.T__11);
                this.state = 290;
                this.expression(0);
                this.state = 297;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 291;
                    this.match(CudaParser.T__4);
                    this.state = 293;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    do {
                        {
                        {
                        this.state = 292;
                        this.match(CudaParser.String);
                        }
                        }
                        this.state = 295;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    } while (_la === 84);
                    }
                }

                this.state = 299;
                this.match(CudaParser.T__12);
                this.state = 300;
                this.match(CudaParser.T__8);
                }
                break;
            case 5:
                localContext = new SimpleDeclarationContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 303;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 302;
                    this.specifier();
                    }
                    }
                    this.state = 305;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0));
                this.state = 315;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 285702) !== 0) || _la === 82) {
                    {
                    this.state = 307;
                    this.initDeclarator();
                    this.state = 312;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 308;
                        this.match(CudaParser.T__4);
                        this.state = 309;
                        this.initDeclarator();
                        }
                        }
                        this.state = 314;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 317;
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
            this.state = 326;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.Modifier:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 321;
                this.match(CudaParser.Modifier);
                }
                break;
            case CudaParser.T__52:
            case CudaParser.T__53:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 322;
                this.attribute();
                }
                break;
            case CudaParser.T__51:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 323;
                this.simpleType();
                }
                break;
            case CudaParser.T__47:
            case CudaParser.T__54:
            case CudaParser.T__55:
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 324;
                this.classSpecifier();
                }
                break;
            case CudaParser.T__56:
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 325;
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
            this.state = 336;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.BuiltinType:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 328;
                this.match(CudaParser.BuiltinType);
                }
                break;
            case CudaParser.TypeMark:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 329;
                this.match(CudaParser.TypeMark);
                this.state = 330;
                this.name();
                }
                break;
            case CudaParser.T__51:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 331;
                this.match(CudaParser.T__51);
                this.state = 332;
                this.match(CudaParser.T__11);
                this.state = 333;
                this.commaExpression();
                this.state = 334;
                this.match(CudaParser.T__12);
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
            this.state = 338;
            localContext._keyword = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!(_la === 53 || _la === 54)) {
                localContext._keyword = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 339;
            this.match(CudaParser.T__11);
            this.state = 340;
            this.templateArgument();
            this.state = 345;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 5) {
                {
                {
                this.state = 341;
                this.match(CudaParser.T__4);
                this.state = 342;
                this.templateArgument();
                }
                }
                this.state = 347;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 348;
            this.match(CudaParser.T__12);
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
            this.state = 350;
            localContext._key = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!(((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 385) !== 0))) {
                localContext._key = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 354;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 53 || _la === 54) {
                {
                {
                this.state = 351;
                this.attribute();
                }
                }
                this.state = 356;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 358;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 10 || _la === 11 || _la === 82) {
                {
                this.state = 357;
                this.name();
                }
            }

            this.state = 369;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 4) {
                {
                this.state = 360;
                this.match(CudaParser.T__3);
                this.state = 361;
                this.baseClass();
                this.state = 366;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 362;
                    this.match(CudaParser.T__4);
                    this.state = 363;
                    this.baseClass();
                    }
                    }
                    this.state = 368;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 371;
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
            this.state = 376;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 88) {
                {
                {
                this.state = 373;
                this.match(CudaParser.Modifier);
                }
                }
                this.state = 378;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 380;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 89) {
                {
                this.state = 379;
                this.match(CudaParser.TypeMark);
                }
            }

            this.state = 382;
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
            this.state = 384;
            this.match(CudaParser.T__56);
            this.state = 386;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 48 || _la === 55) {
                {
                this.state = 385;
                localContext._scoped = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 48 || _la === 55)) {
                    localContext._scoped = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                }
            }

            this.state = 389;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 82) {
                {
                this.state = 388;
                this.match(CudaParser.Identifier);
                }
            }

            this.state = 397;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 4) {
                {
                this.state = 391;
                this.match(CudaParser.T__3);
                this.state = 393;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 392;
                    this.simpleType();
                    }
                    }
                    this.state = 395;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (_la === 52 || _la === 87 || _la === 89);
                }
            }

            this.state = 399;
            this.match(CudaParser.T__57);
            this.state = 406;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 82) {
                {
                {
                this.state = 400;
                this.enumerator();
                this.state = 402;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 401;
                    this.match(CudaParser.T__4);
                    }
                }

                }
                }
                this.state = 408;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 409;
            this.match(CudaParser.T__58);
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
            this.state = 411;
            this.match(CudaParser.Identifier);
            this.state = 414;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6) {
                {
                this.state = 412;
                this.match(CudaParser.T__5);
                this.state = 413;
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
            this.state = 433;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 54, this.context) ) {
            case 1:
                {
                this.state = 416;
                this.declarator();
                }
                break;
            case 2:
                {
                this.state = 420;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                    {
                    {
                    this.state = 417;
                    this.pointerOperator();
                    }
                    }
                    this.state = 422;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 423;
                this.match(CudaParser.T__13);
                this.state = 424;
                this.match(CudaParser.Identifier);
                this.state = 429;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 425;
                    this.match(CudaParser.T__4);
                    this.state = 426;
                    this.match(CudaParser.Identifier);
                    }
                    }
                    this.state = 431;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 432;
                this.match(CudaParser.T__14);
                }
                break;
            }
            this.state = 437;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 55, this.context) ) {
            case 1:
                {
                this.state = 435;
                this.match(CudaParser.T__3);
                this.state = 436;
                localContext._width = this.expression(0);
                }
                break;
            }
            this.state = 440;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6 || _la === 12 || _la === 58) {
                {
                this.state = 439;
                this.initializer();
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
    public declarator(): DeclaratorContext {
        let localContext = new DeclaratorContext(this.context, this.state);
        this.enterRule(localContext, 40, CudaParser.RULE_declarator);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 445;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                {
                {
                this.state = 442;
                this.pointerOperator();
                }
                }
                this.state = 447;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 455;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__9:
            case CudaParser.T__10:
            case CudaParser.Identifier:
                {
                this.state = 448;
                this.name();
                }
                break;
            case CudaParser.T__11:
                {
                this.state = 449;
                this.match(CudaParser.T__11);
                this.state = 450;
                localContext._nested = this.declarator();
                this.state = 451;
                this.match(CudaParser.T__12);
                this.state = 453;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 58, this.context) ) {
                case 1:
                    {
                    this.state = 452;
                    this.parameters();
                    }
                    break;
                }
                }
                break;
            default:
                throw new antlr.NoViableAltException(this);
            }
            this.state = 460;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 14) {
                {
                {
                this.state = 457;
                this.arrayBound();
                }
                }
                this.state = 462;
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
            this.state = 466;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0)) {
                {
                {
                this.state = 463;
                this.pointerOperator();
                }
                }
                this.state = 468;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 480;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 12) {
                {
                this.state = 469;
                this.match(CudaParser.T__11);
                this.state = 471;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 470;
                    localContext._pointerOperator = this.pointerOperator();
                    localContext._inner.push(localContext._pointerOperator!);
                    }
                    }
                    this.state = 473;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0));
                this.state = 475;
                this.match(CudaParser.T__12);
                this.state = 478;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__11:
                    {
                    this.state = 476;
                    this.parameters();
                    }
                    break;
                case CudaParser.T__13:
                    {
                    this.state = 477;
                    this.arrayBound();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                }
            }

            this.state = 485;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 14) {
                {
                {
                this.state = 482;
                this.arrayBound();
                }
                }
                this.state = 487;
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
            this.state = 488;
            localContext._operator = this.tokenStream.LT(1);
            _la = this.tokenStream.LA(1);
            if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 262150) !== 0))) {
                localContext._operator = this.errorHandler.recoverInline(this);
            }
            else {
                this.errorHandler.reportMatch(this);
                this.consume();
            }
            this.state = 492;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 66, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    {
                    {
                    this.state = 489;
                    this.match(CudaParser.Modifier);
                    }
                    }
                }
                this.state = 494;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 66, this.context);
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
            this.state = 495;
            this.match(CudaParser.T__13);
            this.state = 497;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952790275) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 142335) !== 0)) {
                {
                this.state = 496;
                this.expression(0);
                }
            }

            this.state = 499;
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
            this.state = 502;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            do {
                {
                {
                this.state = 501;
                this.specifier();
                }
                }
                this.state = 504;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            } while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0));
            this.state = 506;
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
            this.state = 508;
            this.match(CudaParser.T__11);
            this.state = 517;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0)) {
                {
                this.state = 509;
                this.parameter();
                this.state = 514;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 510;
                    this.match(CudaParser.T__4);
                    this.state = 511;
                    this.parameter();
                    }
                    }
                    this.state = 516;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 519;
            this.match(CudaParser.T__12);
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
            this.state = 522;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            do {
                {
                {
                this.state = 521;
                this.specifier();
                }
                }
                this.state = 524;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            } while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0));
            this.state = 528;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 72, this.context) ) {
            case 1:
                {
                this.state = 526;
                this.declarator();
                }
                break;
            case 2:
                {
                this.state = 527;
                this.abstractDeclarator();
                }
                break;
            }
            this.state = 532;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 6) {
                {
                this.state = 530;
                this.match(CudaParser.T__5);
                this.state = 531;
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
            this.state = 535;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 89) {
                {
                this.state = 534;
                this.match(CudaParser.TypeMark);
                }
            }

            this.state = 537;
            this.name();
            this.state = 540;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__11:
                {
                this.state = 538;
                this.argumentList();
                }
                break;
            case CudaParser.T__57:
                {
                this.state = 539;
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
            this.state = 546;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__5:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 542;
                this.match(CudaParser.T__5);
                this.state = 543;
                this.clause();
                }
                break;
            case CudaParser.T__11:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 544;
                this.argumentList();
                }
                break;
            case CudaParser.T__57:
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 545;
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
        try {
            this.state = 550;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__0:
            case CudaParser.T__9:
            case CudaParser.T__10:
            case CudaParser.T__11:
            case CudaParser.T__13:
            case CudaParser.T__15:
            case CudaParser.T__16:
            case CudaParser.T__17:
            case CudaParser.T__22:
            case CudaParser.T__23:
            case CudaParser.T__43:
            case CudaParser.T__44:
            case CudaParser.T__51:
            case CudaParser.T__71:
            case CudaParser.T__72:
            case CudaParser.T__74:
            case CudaParser.T__75:
            case CudaParser.T__76:
            case CudaParser.T__77:
            case CudaParser.T__78:
            case CudaParser.T__79:
            case CudaParser.T__80:
            case CudaParser.Identifier:
            case CudaParser.Number:
            case CudaParser.String:
            case CudaParser.Character:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
            case CudaParser.Unsupported:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 548;
                this.expression(0);
                }
                break;
            case CudaParser.T__57:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 549;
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
    public argumentList(): ArgumentListContext {
        let localContext = new ArgumentListContext(this.context, this.state);
        this.enterRule(localContext, 60, CudaParser.RULE_argumentList);
        let _la: number;
        try {
            this.enterOuterAlt(localContext, 1);
            {
            this.state = 552;
            this.match(CudaParser.T__11);
            this.state = 561;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952806659) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 142335) !== 0)) {
                {
                this.state = 553;
                this.clause();
                this.state = 558;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 5) {
                    {
                    {
                    this.state = 554;
                    this.match(CudaParser.T__4);
                    this.state = 555;
                    this.clause();
                    }
                    }
                    this.state = 560;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                }
            }

            this.state = 563;
            this.match(CudaParser.T__12);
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
            this.state = 565;
            this.match(CudaParser.T__57);
            this.state = 577;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952872195) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 142335) !== 0)) {
                {
                this.state = 566;
                this.listItem();
                this.state = 571;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 80, this.context);
                while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                    if (alternative === 1) {
                        {
                        {
                        this.state = 567;
                        this.match(CudaParser.T__4);
                        this.state = 568;
                        this.listItem();
                        }
                        }
                    }
                    this.state = 573;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 80, this.context);
                }
                this.state = 575;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 5) {
                    {
                    this.state = 574;
                    this.match(CudaParser.T__4);
                    }
                }

                }
            }

            this.state = 579;
            this.match(CudaParser.T__58);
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
            this.state = 584;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            if (_la === 60) {
                {
                this.state = 581;
                this.match(CudaParser.T__59);
                this.state = 582;
                this.match(CudaParser.Identifier);
                this.state = 583;
                this.match(CudaParser.T__5);
                }
            }

            this.state = 586;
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
            this.state = 588;
            this.match(CudaParser.T__57);
            this.state = 592;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648770) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 3220865011) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 147455) !== 0)) {
                {
                {
                this.state = 589;
                this.statement();
                }
                }
                this.state = 594;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
            }
            this.state = 595;
            this.match(CudaParser.T__58);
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
            this.state = 685;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 96, this.context) ) {
            case 1:
                localContext = new BlockStatementContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 597;
                this.block();
                }
                break;
            case 2:
                localContext = new IfStatementContext(localContext);
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 598;
                this.match(CudaParser.T__60);
                this.state = 600;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 88) {
                    {
                    this.state = 599;
                    this.match(CudaParser.Modifier);
                    }
                }

                this.state = 602;
                this.match(CudaParser.T__11);
                this.state = 604;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 86, this.context) ) {
                case 1:
                    {
                    this.state = 603;
                    this.simpleStatement();
                    }
                    break;
                }
                this.state = 606;
                this.condition();
                this.state = 607;
                this.match(CudaParser.T__12);
                this.state = 608;
                this.statement();
                this.state = 611;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 87, this.context) ) {
                case 1:
                    {
                    this.state = 609;
                    this.match(CudaParser.T__61);
                    this.state = 610;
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
                this.state = 613;
                this.match(CudaParser.T__62);
                this.state = 614;
                this.match(CudaParser.T__11);
                this.state = 616;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 88, this.context) ) {
                case 1:
                    {
                    this.state = 615;
                    this.simpleStatement();
                    }
                    break;
                }
                this.state = 618;
                this.condition();
                this.state = 619;
                this.match(CudaParser.T__12);
                this.state = 620;
                this.statement();
                }
                break;
            case 4:
                localContext = new WhileStatementContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 622;
                this.match(CudaParser.T__63);
                this.state = 623;
                this.match(CudaParser.T__11);
                this.state = 624;
                this.condition();
                this.state = 625;
                this.match(CudaParser.T__12);
                this.state = 626;
                this.statement();
                }
                break;
            case 5:
                localContext = new DoStatementContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 628;
                this.match(CudaParser.T__64);
                this.state = 629;
                this.statement();
                this.state = 630;
                this.match(CudaParser.T__63);
                this.state = 631;
                this.match(CudaParser.T__11);
                this.state = 632;
                this.commaExpression();
                this.state = 633;
                this.match(CudaParser.T__12);
                this.state = 634;
                this.match(CudaParser.T__8);
                }
                break;
            case 6:
                localContext = new RangeStatementContext(localContext);
                this.enterOuterAlt(localContext, 6);
                {
                this.state = 636;
                this.match(CudaParser.T__65);
                this.state = 637;
                this.match(CudaParser.T__11);
                this.state = 639;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 638;
                    this.specifier();
                    }
                    }
                    this.state = 641;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0));
                this.state = 643;
                this.initDeclarator();
                this.state = 644;
                this.match(CudaParser.T__3);
                this.state = 645;
                this.clause();
                this.state = 646;
                this.match(CudaParser.T__12);
                this.state = 647;
                this.statement();
                }
                break;
            case 7:
                localContext = new ForStatementContext(localContext);
                this.enterOuterAlt(localContext, 7);
                {
                this.state = 649;
                this.match(CudaParser.T__65);
                this.state = 650;
                this.match(CudaParser.T__11);
                this.state = 651;
                this.simpleStatement();
                this.state = 653;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952806163) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 146431) !== 0)) {
                    {
                    this.state = 652;
                    this.condition();
                    }
                }

                this.state = 655;
                this.match(CudaParser.T__8);
                this.state = 657;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952790275) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 142335) !== 0)) {
                    {
                    this.state = 656;
                    this.commaExpression();
                    }
                }

                this.state = 659;
                this.match(CudaParser.T__12);
                this.state = 660;
                this.statement();
                }
                break;
            case 8:
                localContext = new ReturnStatementContext(localContext);
                this.enterOuterAlt(localContext, 8);
                {
                this.state = 662;
                this.match(CudaParser.T__66);
                this.state = 665;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__0:
                case CudaParser.T__9:
                case CudaParser.T__10:
                case CudaParser.T__11:
                case CudaParser.T__13:
                case CudaParser.T__15:
                case CudaParser.T__16:
                case CudaParser.T__17:
                case CudaParser.T__22:
                case CudaParser.T__23:
                case CudaParser.T__43:
                case CudaParser.T__44:
                case CudaParser.T__51:
                case CudaParser.T__71:
                case CudaParser.T__72:
                case CudaParser.T__74:
                case CudaParser.T__75:
                case CudaParser.T__76:
                case CudaParser.T__77:
                case CudaParser.T__78:
                case CudaParser.T__79:
                case CudaParser.T__80:
                case CudaParser.Identifier:
                case CudaParser.Number:
                case CudaParser.String:
                case CudaParser.Character:
                case CudaParser.BuiltinType:
                case CudaParser.TypeMark:
                case CudaParser.Unsupported:
                    {
                    this.state = 663;
                    this.commaExpression();
                    }
                    break;
                case CudaParser.T__57:
                    {
                    this.state = 664;
                    this.bracedList();
                    }
                    break;
                case CudaParser.T__8:
                    break;
                default:
                    break;
                }
                this.state = 667;
                this.match(CudaParser.T__8);
                }
                break;
            case 9:
                localContext = new JumpStatementContext(localContext);
                this.enterOuterAlt(localContext, 9);
                {
                this.state = 668;
                (localContext as JumpStatementContext)._keyword = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 68)) & ~0x1F) === 0 && ((1 << (_la - 68)) & 7) !== 0))) {
                    (localContext as JumpStatementContext)._keyword = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 670;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 82) {
                    {
                    this.state = 669;
                    this.match(CudaParser.Identifier);
                    }
                }

                this.state = 672;
                this.match(CudaParser.T__8);
                }
                break;
            case 10:
                localContext = new LabelStatementContext(localContext);
                this.enterOuterAlt(localContext, 10);
                {
                this.state = 677;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__70:
                    {
                    this.state = 673;
                    this.match(CudaParser.T__70);
                    this.state = 674;
                    this.expression(0);
                    }
                    break;
                case CudaParser.T__6:
                    {
                    this.state = 675;
                    this.match(CudaParser.T__6);
                    }
                    break;
                case CudaParser.Identifier:
                    {
                    this.state = 676;
                    this.match(CudaParser.Identifier);
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                this.state = 679;
                this.match(CudaParser.T__3);
                }
                break;
            case 11:
                localContext = new PragmaStatementContext(localContext);
                this.enterOuterAlt(localContext, 11);
                {
                this.state = 680;
                this.match(CudaParser.Pragma);
                this.state = 682;
                this.errorHandler.sync(this);
                switch (this.interpreter.adaptivePredict(this.tokenStream, 95, this.context) ) {
                case 1:
                    {
                    this.state = 681;
                    this.statement();
                    }
                    break;
                }
                }
                break;
            case 12:
                localContext = new PlainStatementContext(localContext);
                this.enterOuterAlt(localContext, 12);
                {
                this.state = 684;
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
            this.state = 692;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 98, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 688;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 25648130) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 2952790275) !== 0) || ((((_la - 76)) & ~0x1F) === 0 && ((1 << (_la - 76)) & 142335) !== 0)) {
                    {
                    this.state = 687;
                    this.commaExpression();
                    }
                }

                this.state = 690;
                this.match(CudaParser.T__8);
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 691;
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
            this.state = 702;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 100, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 694;
                this.commaExpression();
                }
                break;
            case 2:
                this.enterOuterAlt(localContext, 2);
                {
                this.state = 696;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                do {
                    {
                    {
                    this.state = 695;
                    this.specifier();
                    }
                    }
                    this.state = 698;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                } while (((((_la - 48)) & ~0x1F) === 0 && ((1 << (_la - 48)) & 1009) !== 0) || ((((_la - 87)) & ~0x1F) === 0 && ((1 << (_la - 87)) & 7) !== 0));
                this.state = 700;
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
            this.state = 704;
            this.expression(0);
            this.state = 709;
            this.errorHandler.sync(this);
            _la = this.tokenStream.LA(1);
            while (_la === 5) {
                {
                {
                this.state = 705;
                this.match(CudaParser.T__4);
                this.state = 706;
                this.expression(0);
                }
                }
                this.state = 711;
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
            this.state = 731;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 102, this.context) ) {
            case 1:
                {
                localContext = new PrimaryExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;

                this.state = 713;
                this.primary();
                }
                break;
            case 2:
                {
                localContext = new SizeExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 714;
                (localContext as SizeExpressionContext)._operator = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 72 || _la === 73)) {
                    (localContext as SizeExpressionContext)._operator = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 715;
                this.match(CudaParser.T__11);
                this.state = 716;
                this.typeId();
                this.state = 717;
                this.match(CudaParser.T__12);
                }
                break;
            case 3:
                {
                localContext = new CompoundLiteralContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 719;
                this.match(CudaParser.T__11);
                this.state = 720;
                this.typeId();
                this.state = 721;
                this.match(CudaParser.T__12);
                this.state = 722;
                this.bracedList();
                }
                break;
            case 4:
                {
                localContext = new CastExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 724;
                this.match(CudaParser.T__11);
                this.state = 725;
                this.typeId();
                this.state = 726;
                this.match(CudaParser.T__12);
                this.state = 727;
                this.expression(14);
                }
                break;
            case 5:
                {
                localContext = new PrefixExpressionContext(localContext);
                this.context = localContext;
                previousContext = localContext;
                this.state = 729;
                (localContext as PrefixExpressionContext)._operator = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 25624578) !== 0) || ((((_la - 44)) & ~0x1F) === 0 && ((1 << (_la - 44)) & 268435459) !== 0))) {
                    (localContext as PrefixExpressionContext)._operator = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 730;
                this.expression(13);
                }
                break;
            }
            this.context!.stop = this.tokenStream.LT(-1);
            this.state = 789;
            this.errorHandler.sync(this);
            alternative = this.interpreter.adaptivePredict(this.tokenStream, 105, this.context);
            while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER) {
                if (alternative === 1) {
                    if (this.parseListeners != null) {
                        this.triggerExitRuleEvent();
                    }
                    previousContext = localContext;
                    {
                    this.state = 787;
                    this.errorHandler.sync(this);
                    switch (this.interpreter.adaptivePredict(this.tokenStream, 104, this.context) ) {
                    case 1:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 733;
                        if (!(this.precpred(this.context, 12))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 12)");
                        }
                        this.state = 734;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 1835008) !== 0))) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 735;
                        this.expression(13);
                        }
                        break;
                    case 2:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 736;
                        if (!(this.precpred(this.context, 11))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 11)");
                        }
                        this.state = 737;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 16 || _la === 17)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 738;
                        this.expression(12);
                        }
                        break;
                    case 3:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 739;
                        if (!(this.precpred(this.context, 10))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 10)");
                        }
                        this.state = 740;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 35 || _la === 36)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 741;
                        this.expression(11);
                        }
                        break;
                    case 4:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 742;
                        if (!(this.precpred(this.context, 9))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 9)");
                        }
                        this.state = 743;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(((((_la - 25)) & ~0x1F) === 0 && ((1 << (_la - 25)) & 196611) !== 0))) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 744;
                        this.expression(10);
                        }
                        break;
                    case 5:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 745;
                        if (!(this.precpred(this.context, 8))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 8)");
                        }
                        this.state = 746;
                        (localContext as BinaryExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 39 || _la === 40)) {
                            (localContext as BinaryExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 747;
                        this.expression(9);
                        }
                        break;
                    case 6:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 748;
                        if (!(this.precpred(this.context, 7))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 7)");
                        }
                        this.state = 749;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__0);
                        this.state = 750;
                        this.expression(8);
                        }
                        break;
                    case 7:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 751;
                        if (!(this.precpred(this.context, 6))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 6)");
                        }
                        this.state = 752;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__20);
                        this.state = 753;
                        this.expression(7);
                        }
                        break;
                    case 8:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 754;
                        if (!(this.precpred(this.context, 5))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 5)");
                        }
                        this.state = 755;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__21);
                        this.state = 756;
                        this.expression(6);
                        }
                        break;
                    case 9:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 757;
                        if (!(this.precpred(this.context, 4))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 4)");
                        }
                        this.state = 758;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__1);
                        this.state = 759;
                        this.expression(5);
                        }
                        break;
                    case 10:
                        {
                        localContext = new BinaryExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 760;
                        if (!(this.precpred(this.context, 3))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 3)");
                        }
                        this.state = 761;
                        (localContext as BinaryExpressionContext)._operator = this.match(CudaParser.T__42);
                        this.state = 762;
                        this.expression(4);
                        }
                        break;
                    case 11:
                        {
                        localContext = new AssignmentExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 763;
                        if (!(this.precpred(this.context, 2))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 2)");
                        }
                        this.state = 769;
                        this.errorHandler.sync(this);
                        switch (this.tokenStream.LA(1)) {
                        case CudaParser.T__73:
                            {
                            this.state = 764;
                            (localContext as AssignmentExpressionContext)._operator = this.match(CudaParser.T__73);
                            this.state = 765;
                            this.commaExpression();
                            this.state = 766;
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
                            this.state = 768;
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
                        this.state = 771;
                        this.expression(2);
                        }
                        break;
                    case 12:
                        {
                        localContext = new IndexExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 772;
                        if (!(this.precpred(this.context, 20))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 20)");
                        }
                        this.state = 773;
                        this.match(CudaParser.T__13);
                        this.state = 774;
                        this.commaExpression();
                        this.state = 775;
                        this.match(CudaParser.T__14);
                        }
                        break;
                    case 13:
                        {
                        localContext = new CallExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 777;
                        if (!(this.precpred(this.context, 19))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 19)");
                        }
                        this.state = 778;
                        this.argumentList();
                        }
                        break;
                    case 14:
                        {
                        localContext = new MemberExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 779;
                        if (!(this.precpred(this.context, 18))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 18)");
                        }
                        this.state = 780;
                        (localContext as MemberExpressionContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!(_la === 3 || _la === 60)) {
                            (localContext as MemberExpressionContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 781;
                        this.name();
                        }
                        break;
                    case 15:
                        {
                        localContext = new PostfixExpressionContext(new ExpressionContext(parentContext, parentState));
                        this.pushNewRecursionContext(localContext, _startState, CudaParser.RULE_expression);
                        this.state = 782;
                        if (!(this.precpred(this.context, 17))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 17)");
                        }
                        this.state = 783;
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
                        this.state = 784;
                        if (!(this.precpred(this.context, 1))) {
                            throw this.createFailedPredicateException("this.precpred(this.context, 1)");
                        }
                        this.state = 785;
                        (localContext as ListAssignmentContext)._operator = this.tokenStream.LT(1);
                        _la = this.tokenStream.LA(1);
                        if(!((((_la) & ~0x1F) === 0 && ((1 << _la) & 2013265984) !== 0))) {
                            (localContext as ListAssignmentContext)._operator = this.errorHandler.recoverInline(this);
                        }
                        else {
                            this.errorHandler.reportMatch(this);
                            this.consume();
                        }
                        this.state = 786;
                        this.bracedList();
                        }
                        break;
                    }
                    }
                }
                this.state = 791;
                this.errorHandler.sync(this);
                alternative = this.interpreter.adaptivePredict(this.tokenStream, 105, this.context);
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
            this.state = 848;
            this.errorHandler.sync(this);
            switch (this.tokenStream.LA(1)) {
            case CudaParser.T__74:
            case CudaParser.T__75:
            case CudaParser.T__76:
            case CudaParser.T__77:
            case CudaParser.Number:
            case CudaParser.Character:
            case CudaParser.Unsupported:
                localContext = new AtomContext(localContext);
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 792;
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 75)) & ~0x1F) === 0 && ((1 << (_la - 75)) & 263439) !== 0))) {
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
                this.state = 794;
                this.errorHandler.sync(this);
                alternative = 1;
                do {
                    switch (alternative) {
                    case 1:
                        {
                        {
                        this.state = 793;
                        this.match(CudaParser.String);
                        }
                        }
                        break;
                    default:
                        throw new antlr.NoViableAltException(this);
                    }
                    this.state = 796;
                    this.errorHandler.sync(this);
                    alternative = this.interpreter.adaptivePredict(this.tokenStream, 106, this.context);
                } while (alternative !== 2 && alternative !== antlr.ATN.INVALID_ALT_NUMBER);
                }
                break;
            case CudaParser.T__9:
            case CudaParser.T__10:
            case CudaParser.Identifier:
                localContext = new NameReferenceContext(localContext);
                this.enterOuterAlt(localContext, 3);
                {
                this.state = 798;
                this.name();
                }
                break;
            case CudaParser.T__11:
                localContext = new ParenthesizedContext(localContext);
                this.enterOuterAlt(localContext, 4);
                {
                this.state = 799;
                this.match(CudaParser.T__11);
                this.state = 800;
                this.commaExpression();
                this.state = 801;
                this.match(CudaParser.T__12);
                }
                break;
            case CudaParser.T__51:
            case CudaParser.BuiltinType:
            case CudaParser.TypeMark:
                localContext = new ConstructionContext(localContext);
                this.enterOuterAlt(localContext, 5);
                {
                this.state = 803;
                this.simpleType();
                this.state = 806;
                this.errorHandler.sync(this);
                switch (this.tokenStream.LA(1)) {
                case CudaParser.T__11:
                    {
                    this.state = 804;
                    this.argumentList();
                    }
                    break;
                case CudaParser.T__57:
                    {
                    this.state = 805;
                    this.bracedList();
                    }
                    break;
                default:
                    throw new antlr.NoViableAltException(this);
                }
                }
                break;
            case CudaParser.T__78:
            case CudaParser.T__79:
            case CudaParser.T__80:
                localContext = new NamedCastContext(localContext);
                this.enterOuterAlt(localContext, 6);
                {
                this.state = 808;
                (localContext as NamedCastContext)._keyword = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(((((_la - 79)) & ~0x1F) === 0 && ((1 << (_la - 79)) & 7) !== 0))) {
                    (localContext as NamedCastContext)._keyword = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 809;
                this.match(CudaParser.Open);
                this.state = 810;
                this.typeId();
                this.state = 811;
                this.match(CudaParser.Close);
                this.state = 812;
                this.match(CudaParser.T__11);
                this.state = 813;
                this.commaExpression();
                this.state = 814;
                this.match(CudaParser.T__12);
                }
                break;
            case CudaParser.T__13:
                localContext = new LambdaContext(localContext);
                this.enterOuterAlt(localContext, 7);
                {
                this.state = 816;
                this.match(CudaParser.T__13);
                this.state = 825;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if ((((_la) & ~0x1F) === 0 && ((1 << _la) & 262210) !== 0) || _la === 78 || _la === 82) {
                    {
                    this.state = 817;
                    this.capture();
                    this.state = 822;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 5) {
                        {
                        {
                        this.state = 818;
                        this.match(CudaParser.T__4);
                        this.state = 819;
                        this.capture();
                        }
                        }
                        this.state = 824;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 827;
                this.match(CudaParser.T__14);
                this.state = 831;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                while (_la === 88) {
                    {
                    {
                    this.state = 828;
                    this.match(CudaParser.Modifier);
                    }
                    }
                    this.state = 833;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                }
                this.state = 841;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 12) {
                    {
                    this.state = 834;
                    this.parameters();
                    this.state = 838;
                    this.errorHandler.sync(this);
                    _la = this.tokenStream.LA(1);
                    while (_la === 88) {
                        {
                        {
                        this.state = 835;
                        this.match(CudaParser.Modifier);
                        }
                        }
                        this.state = 840;
                        this.errorHandler.sync(this);
                        _la = this.tokenStream.LA(1);
                    }
                    }
                }

                this.state = 845;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 3) {
                    {
                    this.state = 843;
                    this.match(CudaParser.T__2);
                    this.state = 844;
                    this.typeId();
                    }
                }

                this.state = 847;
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
            this.state = 859;
            this.errorHandler.sync(this);
            switch (this.interpreter.adaptivePredict(this.tokenStream, 117, this.context) ) {
            case 1:
                this.enterOuterAlt(localContext, 1);
                {
                this.state = 850;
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
                this.state = 852;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 1 || _la === 18) {
                    {
                    this.state = 851;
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

                this.state = 854;
                localContext._variable = this.tokenStream.LT(1);
                _la = this.tokenStream.LA(1);
                if(!(_la === 78 || _la === 82)) {
                    localContext._variable = this.errorHandler.recoverInline(this);
                }
                else {
                    this.errorHandler.reportMatch(this);
                    this.consume();
                }
                this.state = 857;
                this.errorHandler.sync(this);
                _la = this.tokenStream.LA(1);
                if (_la === 6) {
                    {
                    this.state = 855;
                    this.match(CudaParser.T__5);
                    this.state = 856;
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
        4,1,94,862,2,0,7,0,2,1,7,1,2,2,7,2,2,3,7,3,2,4,7,4,2,5,7,5,2,6,7,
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
        2,1,2,1,3,3,3,146,8,3,1,3,1,3,1,3,1,4,3,4,152,8,4,1,4,1,4,1,4,5,
        4,157,8,4,10,4,12,4,160,9,4,1,5,1,5,3,5,164,8,5,1,5,3,5,167,8,5,
        1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,
        1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,
        1,6,1,6,1,6,1,6,1,6,1,6,1,6,1,6,4,6,209,8,6,11,6,12,6,210,1,6,5,
        6,214,8,6,10,6,12,6,217,9,6,3,6,219,8,6,1,7,1,7,1,7,1,7,5,7,225,
        8,7,10,7,12,7,228,9,7,3,7,230,8,7,1,7,1,7,1,8,1,8,3,8,236,8,8,1,
        9,1,9,1,9,1,9,1,9,5,9,243,8,9,10,9,12,9,246,9,9,3,9,248,8,9,1,9,
        3,9,251,8,9,1,10,3,10,254,8,10,1,10,1,10,3,10,258,8,10,1,10,1,10,
        3,10,262,8,10,1,10,3,10,265,8,10,1,11,1,11,1,11,1,11,1,11,1,11,1,
        11,1,11,3,11,275,8,11,1,11,3,11,278,8,11,1,11,1,11,1,11,1,11,1,11,
        1,11,1,11,1,11,1,11,1,11,1,11,1,11,1,11,1,11,4,11,294,8,11,11,11,
        12,11,295,3,11,298,8,11,1,11,1,11,1,11,1,11,4,11,304,8,11,11,11,
        12,11,305,1,11,1,11,1,11,5,11,311,8,11,10,11,12,11,314,9,11,3,11,
        316,8,11,1,11,1,11,3,11,320,8,11,1,12,1,12,1,12,1,12,1,12,3,12,327,
        8,12,1,13,1,13,1,13,1,13,1,13,1,13,1,13,1,13,3,13,337,8,13,1,14,
        1,14,1,14,1,14,1,14,5,14,344,8,14,10,14,12,14,347,9,14,1,14,1,14,
        1,15,1,15,5,15,353,8,15,10,15,12,15,356,9,15,1,15,3,15,359,8,15,
        1,15,1,15,1,15,1,15,5,15,365,8,15,10,15,12,15,368,9,15,3,15,370,
        8,15,1,15,1,15,1,16,5,16,375,8,16,10,16,12,16,378,9,16,1,16,3,16,
        381,8,16,1,16,1,16,1,17,1,17,3,17,387,8,17,1,17,3,17,390,8,17,1,
        17,1,17,4,17,394,8,17,11,17,12,17,395,3,17,398,8,17,1,17,1,17,1,
        17,3,17,403,8,17,5,17,405,8,17,10,17,12,17,408,9,17,1,17,1,17,1,
        18,1,18,1,18,3,18,415,8,18,1,19,1,19,5,19,419,8,19,10,19,12,19,422,
        9,19,1,19,1,19,1,19,1,19,5,19,428,8,19,10,19,12,19,431,9,19,1,19,
        3,19,434,8,19,1,19,1,19,3,19,438,8,19,1,19,3,19,441,8,19,1,20,5,
        20,444,8,20,10,20,12,20,447,9,20,1,20,1,20,1,20,1,20,1,20,3,20,454,
        8,20,3,20,456,8,20,1,20,5,20,459,8,20,10,20,12,20,462,9,20,1,21,
        5,21,465,8,21,10,21,12,21,468,9,21,1,21,1,21,4,21,472,8,21,11,21,
        12,21,473,1,21,1,21,1,21,3,21,479,8,21,3,21,481,8,21,1,21,5,21,484,
        8,21,10,21,12,21,487,9,21,1,22,1,22,5,22,491,8,22,10,22,12,22,494,
        9,22,1,23,1,23,3,23,498,8,23,1,23,1,23,1,24,4,24,503,8,24,11,24,
        12,24,504,1,24,1,24,1,25,1,25,1,25,1,25,5,25,513,8,25,10,25,12,25,
        516,9,25,3,25,518,8,25,1,25,1,25,1,26,4,26,523,8,26,11,26,12,26,
        524,1,26,1,26,3,26,529,8,26,1,26,1,26,3,26,533,8,26,1,27,3,27,536,
        8,27,1,27,1,27,1,27,3,27,541,8,27,1,28,1,28,1,28,1,28,3,28,547,8,
        28,1,29,1,29,3,29,551,8,29,1,30,1,30,1,30,1,30,5,30,557,8,30,10,
        30,12,30,560,9,30,3,30,562,8,30,1,30,1,30,1,31,1,31,1,31,1,31,5,
        31,570,8,31,10,31,12,31,573,9,31,1,31,3,31,576,8,31,3,31,578,8,31,
        1,31,1,31,1,32,1,32,1,32,3,32,585,8,32,1,32,1,32,1,33,1,33,5,33,
        591,8,33,10,33,12,33,594,9,33,1,33,1,33,1,34,1,34,1,34,3,34,601,
        8,34,1,34,1,34,3,34,605,8,34,1,34,1,34,1,34,1,34,1,34,3,34,612,8,
        34,1,34,1,34,1,34,3,34,617,8,34,1,34,1,34,1,34,1,34,1,34,1,34,1,
        34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,34,1,
        34,1,34,4,34,640,8,34,11,34,12,34,641,1,34,1,34,1,34,1,34,1,34,1,
        34,1,34,1,34,1,34,1,34,3,34,654,8,34,1,34,1,34,3,34,658,8,34,1,34,
        1,34,1,34,1,34,1,34,1,34,3,34,666,8,34,1,34,1,34,1,34,3,34,671,8,
        34,1,34,1,34,1,34,1,34,1,34,3,34,678,8,34,1,34,1,34,1,34,3,34,683,
        8,34,1,34,3,34,686,8,34,1,35,3,35,689,8,35,1,35,1,35,3,35,693,8,
        35,1,36,1,36,4,36,697,8,36,11,36,12,36,698,1,36,1,36,3,36,703,8,
        36,1,37,1,37,1,37,5,37,708,8,37,10,37,12,37,711,9,37,1,38,1,38,1,
        38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,
        38,1,38,1,38,1,38,3,38,732,8,38,1,38,1,38,1,38,1,38,1,38,1,38,1,
        38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,
        38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,
        38,1,38,1,38,1,38,3,38,770,8,38,1,38,1,38,1,38,1,38,1,38,1,38,1,
        38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,1,38,5,38,788,8,38,10,
        38,12,38,791,9,38,1,39,1,39,4,39,795,8,39,11,39,12,39,796,1,39,1,
        39,1,39,1,39,1,39,1,39,1,39,1,39,3,39,807,8,39,1,39,1,39,1,39,1,
        39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,1,39,5,39,821,8,39,10,39,12,
        39,824,9,39,3,39,826,8,39,1,39,1,39,5,39,830,8,39,10,39,12,39,833,
        9,39,1,39,1,39,5,39,837,8,39,10,39,12,39,840,9,39,3,39,842,8,39,
        1,39,1,39,3,39,846,8,39,1,39,3,39,849,8,39,1,40,1,40,3,40,853,8,
        40,1,40,1,40,1,40,3,40,858,8,40,3,40,860,8,40,1,40,0,1,76,41,0,2,
        4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,42,44,46,48,
        50,52,54,56,58,60,62,64,66,68,70,72,74,76,78,80,0,24,2,0,1,2,88,
        88,2,0,7,8,83,83,1,0,47,48,1,0,53,54,2,0,48,48,55,56,2,0,48,48,55,
        55,2,0,1,2,18,18,1,0,68,70,1,0,72,73,5,0,1,1,16,18,23,24,44,45,72,
        72,1,0,18,20,1,0,16,17,1,0,35,36,2,0,25,26,41,42,1,0,39,40,3,0,6,
        6,27,34,37,38,2,0,3,3,60,60,1,0,44,45,2,0,6,6,27,30,4,0,75,78,83,
        83,85,85,93,93,1,0,79,81,2,0,1,1,6,6,2,0,1,1,18,18,2,0,78,78,82,
        82,1015,0,85,1,0,0,0,2,135,1,0,0,0,4,141,1,0,0,0,6,145,1,0,0,0,8,
        151,1,0,0,0,10,163,1,0,0,0,12,168,1,0,0,0,14,220,1,0,0,0,16,235,
        1,0,0,0,18,237,1,0,0,0,20,264,1,0,0,0,22,319,1,0,0,0,24,326,1,0,
        0,0,26,336,1,0,0,0,28,338,1,0,0,0,30,350,1,0,0,0,32,376,1,0,0,0,
        34,384,1,0,0,0,36,411,1,0,0,0,38,433,1,0,0,0,40,445,1,0,0,0,42,466,
        1,0,0,0,44,488,1,0,0,0,46,495,1,0,0,0,48,502,1,0,0,0,50,508,1,0,
        0,0,52,522,1,0,0,0,54,535,1,0,0,0,56,546,1,0,0,0,58,550,1,0,0,0,
        60,552,1,0,0,0,62,565,1,0,0,0,64,584,1,0,0,0,66,588,1,0,0,0,68,685,
        1,0,0,0,70,692,1,0,0,0,72,702,1,0,0,0,74,704,1,0,0,0,76,731,1,0,
        0,0,78,848,1,0,0,0,80,859,1,0,0,0,82,84,3,18,9,0,83,82,1,0,0,0,84,
        87,1,0,0,0,85,83,1,0,0,0,85,86,1,0,0,0,86,91,1,0,0,0,87,85,1,0,0,
        0,88,90,3,24,12,0,89,88,1,0,0,0,90,93,1,0,0,0,91,89,1,0,0,0,91,92,
        1,0,0,0,92,97,1,0,0,0,93,91,1,0,0,0,94,96,3,44,22,0,95,94,1,0,0,
        0,96,99,1,0,0,0,97,95,1,0,0,0,97,98,1,0,0,0,98,100,1,0,0,0,99,97,
        1,0,0,0,100,101,3,8,4,0,101,105,3,50,25,0,102,104,7,0,0,0,103,102,
        1,0,0,0,104,107,1,0,0,0,105,103,1,0,0,0,105,106,1,0,0,0,106,110,
        1,0,0,0,107,105,1,0,0,0,108,109,5,3,0,0,109,111,3,48,24,0,110,108,
        1,0,0,0,110,111,1,0,0,0,111,121,1,0,0,0,112,113,5,4,0,0,113,118,
        3,54,27,0,114,115,5,5,0,0,115,117,3,54,27,0,116,114,1,0,0,0,117,
        120,1,0,0,0,118,116,1,0,0,0,118,119,1,0,0,0,119,122,1,0,0,0,120,
        118,1,0,0,0,121,112,1,0,0,0,121,122,1,0,0,0,122,125,1,0,0,0,123,
        124,5,6,0,0,124,126,7,1,0,0,125,123,1,0,0,0,125,126,1,0,0,0,126,
        128,1,0,0,0,127,129,5,9,0,0,128,127,1,0,0,0,128,129,1,0,0,0,129,
        130,1,0,0,0,130,131,5,0,0,1,131,1,1,0,0,0,132,134,3,18,9,0,133,132,
        1,0,0,0,134,137,1,0,0,0,135,133,1,0,0,0,135,136,1,0,0,0,136,138,
        1,0,0,0,137,135,1,0,0,0,138,139,3,22,11,0,139,140,5,0,0,1,140,3,
        1,0,0,0,141,142,3,66,33,0,142,143,5,0,0,1,143,5,1,0,0,0,144,146,
        5,89,0,0,145,144,1,0,0,0,145,146,1,0,0,0,146,147,1,0,0,0,147,148,
        3,8,4,0,148,149,5,0,0,1,149,7,1,0,0,0,150,152,5,10,0,0,151,150,1,
        0,0,0,151,152,1,0,0,0,152,153,1,0,0,0,153,158,3,10,5,0,154,155,5,
        10,0,0,155,157,3,10,5,0,156,154,1,0,0,0,157,160,1,0,0,0,158,156,
        1,0,0,0,158,159,1,0,0,0,159,9,1,0,0,0,160,158,1,0,0,0,161,164,5,
        82,0,0,162,164,3,12,6,0,163,161,1,0,0,0,163,162,1,0,0,0,164,166,
        1,0,0,0,165,167,3,14,7,0,166,165,1,0,0,0,166,167,1,0,0,0,167,11,
        1,0,0,0,168,218,5,11,0,0,169,170,5,12,0,0,170,219,5,13,0,0,171,172,
        5,14,0,0,172,219,5,15,0,0,173,219,5,16,0,0,174,219,5,17,0,0,175,
        219,5,18,0,0,176,219,5,19,0,0,177,219,5,20,0,0,178,219,5,21,0,0,
        179,219,5,1,0,0,180,219,5,22,0,0,181,219,5,23,0,0,182,219,5,24,0,
        0,183,219,5,6,0,0,184,219,5,25,0,0,185,219,5,26,0,0,186,219,5,27,
        0,0,187,219,5,28,0,0,188,219,5,29,0,0,189,219,5,30,0,0,190,219,5,
        31,0,0,191,219,5,32,0,0,192,219,5,33,0,0,193,219,5,34,0,0,194,219,
        5,35,0,0,195,219,5,36,0,0,196,219,5,37,0,0,197,219,5,38,0,0,198,
        219,5,39,0,0,199,219,5,40,0,0,200,219,5,41,0,0,201,219,5,42,0,0,
        202,219,5,2,0,0,203,219,5,43,0,0,204,219,5,44,0,0,205,219,5,45,0,
        0,206,219,5,3,0,0,207,209,3,24,12,0,208,207,1,0,0,0,209,210,1,0,
        0,0,210,208,1,0,0,0,210,211,1,0,0,0,211,215,1,0,0,0,212,214,3,44,
        22,0,213,212,1,0,0,0,214,217,1,0,0,0,215,213,1,0,0,0,215,216,1,0,
        0,0,216,219,1,0,0,0,217,215,1,0,0,0,218,169,1,0,0,0,218,171,1,0,
        0,0,218,173,1,0,0,0,218,174,1,0,0,0,218,175,1,0,0,0,218,176,1,0,
        0,0,218,177,1,0,0,0,218,178,1,0,0,0,218,179,1,0,0,0,218,180,1,0,
        0,0,218,181,1,0,0,0,218,182,1,0,0,0,218,183,1,0,0,0,218,184,1,0,
        0,0,218,185,1,0,0,0,218,186,1,0,0,0,218,187,1,0,0,0,218,188,1,0,
        0,0,218,189,1,0,0,0,218,190,1,0,0,0,218,191,1,0,0,0,218,192,1,0,
        0,0,218,193,1,0,0,0,218,194,1,0,0,0,218,195,1,0,0,0,218,196,1,0,
        0,0,218,197,1,0,0,0,218,198,1,0,0,0,218,199,1,0,0,0,218,200,1,0,
        0,0,218,201,1,0,0,0,218,202,1,0,0,0,218,203,1,0,0,0,218,204,1,0,
        0,0,218,205,1,0,0,0,218,206,1,0,0,0,218,208,1,0,0,0,219,13,1,0,0,
        0,220,229,5,90,0,0,221,226,3,16,8,0,222,223,5,5,0,0,223,225,3,16,
        8,0,224,222,1,0,0,0,225,228,1,0,0,0,226,224,1,0,0,0,226,227,1,0,
        0,0,227,230,1,0,0,0,228,226,1,0,0,0,229,221,1,0,0,0,229,230,1,0,
        0,0,230,231,1,0,0,0,231,232,5,91,0,0,232,15,1,0,0,0,233,236,3,48,
        24,0,234,236,3,76,38,0,235,233,1,0,0,0,235,234,1,0,0,0,236,17,1,
        0,0,0,237,250,5,46,0,0,238,247,5,90,0,0,239,244,3,20,10,0,240,241,
        5,5,0,0,241,243,3,20,10,0,242,240,1,0,0,0,243,246,1,0,0,0,244,242,
        1,0,0,0,244,245,1,0,0,0,245,248,1,0,0,0,246,244,1,0,0,0,247,239,
        1,0,0,0,247,248,1,0,0,0,248,249,1,0,0,0,249,251,5,91,0,0,250,238,
        1,0,0,0,250,251,1,0,0,0,251,19,1,0,0,0,252,254,3,18,9,0,253,252,
        1,0,0,0,253,254,1,0,0,0,254,255,1,0,0,0,255,257,7,2,0,0,256,258,
        5,82,0,0,257,256,1,0,0,0,257,258,1,0,0,0,258,261,1,0,0,0,259,260,
        5,6,0,0,260,262,3,48,24,0,261,259,1,0,0,0,261,262,1,0,0,0,262,265,
        1,0,0,0,263,265,3,52,26,0,264,253,1,0,0,0,264,263,1,0,0,0,265,21,
        1,0,0,0,266,267,5,49,0,0,267,268,5,82,0,0,268,269,5,6,0,0,269,270,
        3,48,24,0,270,271,5,9,0,0,271,320,1,0,0,0,272,274,5,49,0,0,273,275,
        5,50,0,0,274,273,1,0,0,0,274,275,1,0,0,0,275,277,1,0,0,0,276,278,
        5,89,0,0,277,276,1,0,0,0,277,278,1,0,0,0,278,279,1,0,0,0,279,280,
        3,8,4,0,280,281,5,9,0,0,281,320,1,0,0,0,282,283,5,50,0,0,283,284,
        5,82,0,0,284,285,5,6,0,0,285,286,3,8,4,0,286,287,5,9,0,0,287,320,
        1,0,0,0,288,289,5,51,0,0,289,290,5,12,0,0,290,297,3,76,38,0,291,
        293,5,5,0,0,292,294,5,84,0,0,293,292,1,0,0,0,294,295,1,0,0,0,295,
        293,1,0,0,0,295,296,1,0,0,0,296,298,1,0,0,0,297,291,1,0,0,0,297,
        298,1,0,0,0,298,299,1,0,0,0,299,300,5,13,0,0,300,301,5,9,0,0,301,
        320,1,0,0,0,302,304,3,24,12,0,303,302,1,0,0,0,304,305,1,0,0,0,305,
        303,1,0,0,0,305,306,1,0,0,0,306,315,1,0,0,0,307,312,3,38,19,0,308,
        309,5,5,0,0,309,311,3,38,19,0,310,308,1,0,0,0,311,314,1,0,0,0,312,
        310,1,0,0,0,312,313,1,0,0,0,313,316,1,0,0,0,314,312,1,0,0,0,315,
        307,1,0,0,0,315,316,1,0,0,0,316,317,1,0,0,0,317,318,5,9,0,0,318,
        320,1,0,0,0,319,266,1,0,0,0,319,272,1,0,0,0,319,282,1,0,0,0,319,
        288,1,0,0,0,319,303,1,0,0,0,320,23,1,0,0,0,321,327,5,88,0,0,322,
        327,3,28,14,0,323,327,3,26,13,0,324,327,3,30,15,0,325,327,3,34,17,
        0,326,321,1,0,0,0,326,322,1,0,0,0,326,323,1,0,0,0,326,324,1,0,0,
        0,326,325,1,0,0,0,327,25,1,0,0,0,328,337,5,87,0,0,329,330,5,89,0,
        0,330,337,3,8,4,0,331,332,5,52,0,0,332,333,5,12,0,0,333,334,3,74,
        37,0,334,335,5,13,0,0,335,337,1,0,0,0,336,328,1,0,0,0,336,329,1,
        0,0,0,336,331,1,0,0,0,337,27,1,0,0,0,338,339,7,3,0,0,339,340,5,12,
        0,0,340,345,3,16,8,0,341,342,5,5,0,0,342,344,3,16,8,0,343,341,1,
        0,0,0,344,347,1,0,0,0,345,343,1,0,0,0,345,346,1,0,0,0,346,348,1,
        0,0,0,347,345,1,0,0,0,348,349,5,13,0,0,349,29,1,0,0,0,350,354,7,
        4,0,0,351,353,3,28,14,0,352,351,1,0,0,0,353,356,1,0,0,0,354,352,
        1,0,0,0,354,355,1,0,0,0,355,358,1,0,0,0,356,354,1,0,0,0,357,359,
        3,8,4,0,358,357,1,0,0,0,358,359,1,0,0,0,359,369,1,0,0,0,360,361,
        5,4,0,0,361,366,3,32,16,0,362,363,5,5,0,0,363,365,3,32,16,0,364,
        362,1,0,0,0,365,368,1,0,0,0,366,364,1,0,0,0,366,367,1,0,0,0,367,
        370,1,0,0,0,368,366,1,0,0,0,369,360,1,0,0,0,369,370,1,0,0,0,370,
        371,1,0,0,0,371,372,5,92,0,0,372,31,1,0,0,0,373,375,5,88,0,0,374,
        373,1,0,0,0,375,378,1,0,0,0,376,374,1,0,0,0,376,377,1,0,0,0,377,
        380,1,0,0,0,378,376,1,0,0,0,379,381,5,89,0,0,380,379,1,0,0,0,380,
        381,1,0,0,0,381,382,1,0,0,0,382,383,3,8,4,0,383,33,1,0,0,0,384,386,
        5,57,0,0,385,387,7,5,0,0,386,385,1,0,0,0,386,387,1,0,0,0,387,389,
        1,0,0,0,388,390,5,82,0,0,389,388,1,0,0,0,389,390,1,0,0,0,390,397,
        1,0,0,0,391,393,5,4,0,0,392,394,3,26,13,0,393,392,1,0,0,0,394,395,
        1,0,0,0,395,393,1,0,0,0,395,396,1,0,0,0,396,398,1,0,0,0,397,391,
        1,0,0,0,397,398,1,0,0,0,398,399,1,0,0,0,399,406,5,58,0,0,400,402,
        3,36,18,0,401,403,5,5,0,0,402,401,1,0,0,0,402,403,1,0,0,0,403,405,
        1,0,0,0,404,400,1,0,0,0,405,408,1,0,0,0,406,404,1,0,0,0,406,407,
        1,0,0,0,407,409,1,0,0,0,408,406,1,0,0,0,409,410,5,59,0,0,410,35,
        1,0,0,0,411,414,5,82,0,0,412,413,5,6,0,0,413,415,3,76,38,0,414,412,
        1,0,0,0,414,415,1,0,0,0,415,37,1,0,0,0,416,434,3,40,20,0,417,419,
        3,44,22,0,418,417,1,0,0,0,419,422,1,0,0,0,420,418,1,0,0,0,420,421,
        1,0,0,0,421,423,1,0,0,0,422,420,1,0,0,0,423,424,5,14,0,0,424,429,
        5,82,0,0,425,426,5,5,0,0,426,428,5,82,0,0,427,425,1,0,0,0,428,431,
        1,0,0,0,429,427,1,0,0,0,429,430,1,0,0,0,430,432,1,0,0,0,431,429,
        1,0,0,0,432,434,5,15,0,0,433,416,1,0,0,0,433,420,1,0,0,0,434,437,
        1,0,0,0,435,436,5,4,0,0,436,438,3,76,38,0,437,435,1,0,0,0,437,438,
        1,0,0,0,438,440,1,0,0,0,439,441,3,56,28,0,440,439,1,0,0,0,440,441,
        1,0,0,0,441,39,1,0,0,0,442,444,3,44,22,0,443,442,1,0,0,0,444,447,
        1,0,0,0,445,443,1,0,0,0,445,446,1,0,0,0,446,455,1,0,0,0,447,445,
        1,0,0,0,448,456,3,8,4,0,449,450,5,12,0,0,450,451,3,40,20,0,451,453,
        5,13,0,0,452,454,3,50,25,0,453,452,1,0,0,0,453,454,1,0,0,0,454,456,
        1,0,0,0,455,448,1,0,0,0,455,449,1,0,0,0,456,460,1,0,0,0,457,459,
        3,46,23,0,458,457,1,0,0,0,459,462,1,0,0,0,460,458,1,0,0,0,460,461,
        1,0,0,0,461,41,1,0,0,0,462,460,1,0,0,0,463,465,3,44,22,0,464,463,
        1,0,0,0,465,468,1,0,0,0,466,464,1,0,0,0,466,467,1,0,0,0,467,480,
        1,0,0,0,468,466,1,0,0,0,469,471,5,12,0,0,470,472,3,44,22,0,471,470,
        1,0,0,0,472,473,1,0,0,0,473,471,1,0,0,0,473,474,1,0,0,0,474,475,
        1,0,0,0,475,478,5,13,0,0,476,479,3,50,25,0,477,479,3,46,23,0,478,
        476,1,0,0,0,478,477,1,0,0,0,479,481,1,0,0,0,480,469,1,0,0,0,480,
        481,1,0,0,0,481,485,1,0,0,0,482,484,3,46,23,0,483,482,1,0,0,0,484,
        487,1,0,0,0,485,483,1,0,0,0,485,486,1,0,0,0,486,43,1,0,0,0,487,485,
        1,0,0,0,488,492,7,6,0,0,489,491,5,88,0,0,490,489,1,0,0,0,491,494,
        1,0,0,0,492,490,1,0,0,0,492,493,1,0,0,0,493,45,1,0,0,0,494,492,1,
        0,0,0,495,497,5,14,0,0,496,498,3,76,38,0,497,496,1,0,0,0,497,498,
        1,0,0,0,498,499,1,0,0,0,499,500,5,15,0,0,500,47,1,0,0,0,501,503,
        3,24,12,0,502,501,1,0,0,0,503,504,1,0,0,0,504,502,1,0,0,0,504,505,
        1,0,0,0,505,506,1,0,0,0,506,507,3,42,21,0,507,49,1,0,0,0,508,517,
        5,12,0,0,509,514,3,52,26,0,510,511,5,5,0,0,511,513,3,52,26,0,512,
        510,1,0,0,0,513,516,1,0,0,0,514,512,1,0,0,0,514,515,1,0,0,0,515,
        518,1,0,0,0,516,514,1,0,0,0,517,509,1,0,0,0,517,518,1,0,0,0,518,
        519,1,0,0,0,519,520,5,13,0,0,520,51,1,0,0,0,521,523,3,24,12,0,522,
        521,1,0,0,0,523,524,1,0,0,0,524,522,1,0,0,0,524,525,1,0,0,0,525,
        528,1,0,0,0,526,529,3,40,20,0,527,529,3,42,21,0,528,526,1,0,0,0,
        528,527,1,0,0,0,529,532,1,0,0,0,530,531,5,6,0,0,531,533,3,58,29,
        0,532,530,1,0,0,0,532,533,1,0,0,0,533,53,1,0,0,0,534,536,5,89,0,
        0,535,534,1,0,0,0,535,536,1,0,0,0,536,537,1,0,0,0,537,540,3,8,4,
        0,538,541,3,60,30,0,539,541,3,62,31,0,540,538,1,0,0,0,540,539,1,
        0,0,0,541,55,1,0,0,0,542,543,5,6,0,0,543,547,3,58,29,0,544,547,3,
        60,30,0,545,547,3,62,31,0,546,542,1,0,0,0,546,544,1,0,0,0,546,545,
        1,0,0,0,547,57,1,0,0,0,548,551,3,76,38,0,549,551,3,62,31,0,550,548,
        1,0,0,0,550,549,1,0,0,0,551,59,1,0,0,0,552,561,5,12,0,0,553,558,
        3,58,29,0,554,555,5,5,0,0,555,557,3,58,29,0,556,554,1,0,0,0,557,
        560,1,0,0,0,558,556,1,0,0,0,558,559,1,0,0,0,559,562,1,0,0,0,560,
        558,1,0,0,0,561,553,1,0,0,0,561,562,1,0,0,0,562,563,1,0,0,0,563,
        564,5,13,0,0,564,61,1,0,0,0,565,577,5,58,0,0,566,571,3,64,32,0,567,
        568,5,5,0,0,568,570,3,64,32,0,569,567,1,0,0,0,570,573,1,0,0,0,571,
        569,1,0,0,0,571,572,1,0,0,0,572,575,1,0,0,0,573,571,1,0,0,0,574,
        576,5,5,0,0,575,574,1,0,0,0,575,576,1,0,0,0,576,578,1,0,0,0,577,
        566,1,0,0,0,577,578,1,0,0,0,578,579,1,0,0,0,579,580,5,59,0,0,580,
        63,1,0,0,0,581,582,5,60,0,0,582,583,5,82,0,0,583,585,5,6,0,0,584,
        581,1,0,0,0,584,585,1,0,0,0,585,586,1,0,0,0,586,587,3,58,29,0,587,
        65,1,0,0,0,588,592,5,58,0,0,589,591,3,68,34,0,590,589,1,0,0,0,591,
        594,1,0,0,0,592,590,1,0,0,0,592,593,1,0,0,0,593,595,1,0,0,0,594,
        592,1,0,0,0,595,596,5,59,0,0,596,67,1,0,0,0,597,686,3,66,33,0,598,
        600,5,61,0,0,599,601,5,88,0,0,600,599,1,0,0,0,600,601,1,0,0,0,601,
        602,1,0,0,0,602,604,5,12,0,0,603,605,3,70,35,0,604,603,1,0,0,0,604,
        605,1,0,0,0,605,606,1,0,0,0,606,607,3,72,36,0,607,608,5,13,0,0,608,
        611,3,68,34,0,609,610,5,62,0,0,610,612,3,68,34,0,611,609,1,0,0,0,
        611,612,1,0,0,0,612,686,1,0,0,0,613,614,5,63,0,0,614,616,5,12,0,
        0,615,617,3,70,35,0,616,615,1,0,0,0,616,617,1,0,0,0,617,618,1,0,
        0,0,618,619,3,72,36,0,619,620,5,13,0,0,620,621,3,68,34,0,621,686,
        1,0,0,0,622,623,5,64,0,0,623,624,5,12,0,0,624,625,3,72,36,0,625,
        626,5,13,0,0,626,627,3,68,34,0,627,686,1,0,0,0,628,629,5,65,0,0,
        629,630,3,68,34,0,630,631,5,64,0,0,631,632,5,12,0,0,632,633,3,74,
        37,0,633,634,5,13,0,0,634,635,5,9,0,0,635,686,1,0,0,0,636,637,5,
        66,0,0,637,639,5,12,0,0,638,640,3,24,12,0,639,638,1,0,0,0,640,641,
        1,0,0,0,641,639,1,0,0,0,641,642,1,0,0,0,642,643,1,0,0,0,643,644,
        3,38,19,0,644,645,5,4,0,0,645,646,3,58,29,0,646,647,5,13,0,0,647,
        648,3,68,34,0,648,686,1,0,0,0,649,650,5,66,0,0,650,651,5,12,0,0,
        651,653,3,70,35,0,652,654,3,72,36,0,653,652,1,0,0,0,653,654,1,0,
        0,0,654,655,1,0,0,0,655,657,5,9,0,0,656,658,3,74,37,0,657,656,1,
        0,0,0,657,658,1,0,0,0,658,659,1,0,0,0,659,660,5,13,0,0,660,661,3,
        68,34,0,661,686,1,0,0,0,662,665,5,67,0,0,663,666,3,74,37,0,664,666,
        3,62,31,0,665,663,1,0,0,0,665,664,1,0,0,0,665,666,1,0,0,0,666,667,
        1,0,0,0,667,686,5,9,0,0,668,670,7,7,0,0,669,671,5,82,0,0,670,669,
        1,0,0,0,670,671,1,0,0,0,671,672,1,0,0,0,672,686,5,9,0,0,673,674,
        5,71,0,0,674,678,3,76,38,0,675,678,5,7,0,0,676,678,5,82,0,0,677,
        673,1,0,0,0,677,675,1,0,0,0,677,676,1,0,0,0,678,679,1,0,0,0,679,
        686,5,4,0,0,680,682,5,86,0,0,681,683,3,68,34,0,682,681,1,0,0,0,682,
        683,1,0,0,0,683,686,1,0,0,0,684,686,3,70,35,0,685,597,1,0,0,0,685,
        598,1,0,0,0,685,613,1,0,0,0,685,622,1,0,0,0,685,628,1,0,0,0,685,
        636,1,0,0,0,685,649,1,0,0,0,685,662,1,0,0,0,685,668,1,0,0,0,685,
        677,1,0,0,0,685,680,1,0,0,0,685,684,1,0,0,0,686,69,1,0,0,0,687,689,
        3,74,37,0,688,687,1,0,0,0,688,689,1,0,0,0,689,690,1,0,0,0,690,693,
        5,9,0,0,691,693,3,22,11,0,692,688,1,0,0,0,692,691,1,0,0,0,693,71,
        1,0,0,0,694,703,3,74,37,0,695,697,3,24,12,0,696,695,1,0,0,0,697,
        698,1,0,0,0,698,696,1,0,0,0,698,699,1,0,0,0,699,700,1,0,0,0,700,
        701,3,38,19,0,701,703,1,0,0,0,702,694,1,0,0,0,702,696,1,0,0,0,703,
        73,1,0,0,0,704,709,3,76,38,0,705,706,5,5,0,0,706,708,3,76,38,0,707,
        705,1,0,0,0,708,711,1,0,0,0,709,707,1,0,0,0,709,710,1,0,0,0,710,
        75,1,0,0,0,711,709,1,0,0,0,712,713,6,38,-1,0,713,732,3,78,39,0,714,
        715,7,8,0,0,715,716,5,12,0,0,716,717,3,48,24,0,717,718,5,13,0,0,
        718,732,1,0,0,0,719,720,5,12,0,0,720,721,3,48,24,0,721,722,5,13,
        0,0,722,723,3,62,31,0,723,732,1,0,0,0,724,725,5,12,0,0,725,726,3,
        48,24,0,726,727,5,13,0,0,727,728,3,76,38,14,728,732,1,0,0,0,729,
        730,7,9,0,0,730,732,3,76,38,13,731,712,1,0,0,0,731,714,1,0,0,0,731,
        719,1,0,0,0,731,724,1,0,0,0,731,729,1,0,0,0,732,789,1,0,0,0,733,
        734,10,12,0,0,734,735,7,10,0,0,735,788,3,76,38,13,736,737,10,11,
        0,0,737,738,7,11,0,0,738,788,3,76,38,12,739,740,10,10,0,0,740,741,
        7,12,0,0,741,788,3,76,38,11,742,743,10,9,0,0,743,744,7,13,0,0,744,
        788,3,76,38,10,745,746,10,8,0,0,746,747,7,14,0,0,747,788,3,76,38,
        9,748,749,10,7,0,0,749,750,5,1,0,0,750,788,3,76,38,8,751,752,10,
        6,0,0,752,753,5,21,0,0,753,788,3,76,38,7,754,755,10,5,0,0,755,756,
        5,22,0,0,756,788,3,76,38,6,757,758,10,4,0,0,758,759,5,2,0,0,759,
        788,3,76,38,5,760,761,10,3,0,0,761,762,5,43,0,0,762,788,3,76,38,
        4,763,769,10,2,0,0,764,765,5,74,0,0,765,766,3,74,37,0,766,767,5,
        4,0,0,767,770,1,0,0,0,768,770,7,15,0,0,769,764,1,0,0,0,769,768,1,
        0,0,0,770,771,1,0,0,0,771,788,3,76,38,2,772,773,10,20,0,0,773,774,
        5,14,0,0,774,775,3,74,37,0,775,776,5,15,0,0,776,788,1,0,0,0,777,
        778,10,19,0,0,778,788,3,60,30,0,779,780,10,18,0,0,780,781,7,16,0,
        0,781,788,3,8,4,0,782,783,10,17,0,0,783,788,7,17,0,0,784,785,10,
        1,0,0,785,786,7,18,0,0,786,788,3,62,31,0,787,733,1,0,0,0,787,736,
        1,0,0,0,787,739,1,0,0,0,787,742,1,0,0,0,787,745,1,0,0,0,787,748,
        1,0,0,0,787,751,1,0,0,0,787,754,1,0,0,0,787,757,1,0,0,0,787,760,
        1,0,0,0,787,763,1,0,0,0,787,772,1,0,0,0,787,777,1,0,0,0,787,779,
        1,0,0,0,787,782,1,0,0,0,787,784,1,0,0,0,788,791,1,0,0,0,789,787,
        1,0,0,0,789,790,1,0,0,0,790,77,1,0,0,0,791,789,1,0,0,0,792,849,7,
        19,0,0,793,795,5,84,0,0,794,793,1,0,0,0,795,796,1,0,0,0,796,794,
        1,0,0,0,796,797,1,0,0,0,797,849,1,0,0,0,798,849,3,8,4,0,799,800,
        5,12,0,0,800,801,3,74,37,0,801,802,5,13,0,0,802,849,1,0,0,0,803,
        806,3,26,13,0,804,807,3,60,30,0,805,807,3,62,31,0,806,804,1,0,0,
        0,806,805,1,0,0,0,807,849,1,0,0,0,808,809,7,20,0,0,809,810,5,90,
        0,0,810,811,3,48,24,0,811,812,5,91,0,0,812,813,5,12,0,0,813,814,
        3,74,37,0,814,815,5,13,0,0,815,849,1,0,0,0,816,825,5,14,0,0,817,
        822,3,80,40,0,818,819,5,5,0,0,819,821,3,80,40,0,820,818,1,0,0,0,
        821,824,1,0,0,0,822,820,1,0,0,0,822,823,1,0,0,0,823,826,1,0,0,0,
        824,822,1,0,0,0,825,817,1,0,0,0,825,826,1,0,0,0,826,827,1,0,0,0,
        827,831,5,15,0,0,828,830,5,88,0,0,829,828,1,0,0,0,830,833,1,0,0,
        0,831,829,1,0,0,0,831,832,1,0,0,0,832,841,1,0,0,0,833,831,1,0,0,
        0,834,838,3,50,25,0,835,837,5,88,0,0,836,835,1,0,0,0,837,840,1,0,
        0,0,838,836,1,0,0,0,838,839,1,0,0,0,839,842,1,0,0,0,840,838,1,0,
        0,0,841,834,1,0,0,0,841,842,1,0,0,0,842,845,1,0,0,0,843,844,5,3,
        0,0,844,846,3,48,24,0,845,843,1,0,0,0,845,846,1,0,0,0,846,847,1,
        0,0,0,847,849,3,66,33,0,848,792,1,0,0,0,848,794,1,0,0,0,848,798,
        1,0,0,0,848,799,1,0,0,0,848,803,1,0,0,0,848,808,1,0,0,0,848,816,
        1,0,0,0,849,79,1,0,0,0,850,860,7,21,0,0,851,853,7,22,0,0,852,851,
        1,0,0,0,852,853,1,0,0,0,853,854,1,0,0,0,854,857,7,23,0,0,855,856,
        5,6,0,0,856,858,3,76,38,0,857,855,1,0,0,0,857,858,1,0,0,0,858,860,
        1,0,0,0,859,850,1,0,0,0,859,852,1,0,0,0,860,81,1,0,0,0,118,85,91,
        97,105,110,118,121,125,128,135,145,151,158,163,166,210,215,218,226,
        229,235,244,247,250,253,257,261,264,274,277,295,297,305,312,315,
        319,326,336,345,354,358,366,369,376,380,386,389,395,397,402,406,
        414,420,429,433,437,440,445,453,455,460,466,473,478,480,485,492,
        497,504,514,517,524,528,532,535,540,546,550,558,561,571,575,577,
        584,592,600,604,611,616,641,653,657,665,670,677,682,685,688,692,
        698,702,709,731,769,787,789,796,806,822,825,831,838,841,845,848,
        852,857,859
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

    private static readonly decisionsToDFA = CudaParser._ATN.decisionToState.map( (ds: antlr.DecisionState, index: number) => new antlr.DFA(ds, index) );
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
    public Modifier(): antlr.TerminalNode | null {
        return this.getToken(CudaParser.Modifier, 0);
    }
    public simpleStatement(): SimpleStatementContext | null {
        return this.getRuleContext(0, SimpleStatementContext);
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
    public Pragma(): antlr.TerminalNode {
        return this.getToken(CudaParser.Pragma, 0)!;
    }
    public statement(): StatementContext | null {
        return this.getRuleContext(0, StatementContext);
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
